// A store with default options, for JavaScript to call. It follows one operation at a time.
#include <hitchless/hitchless.hpp>

#include <emscripten.h>

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace {

using hitchless::Result;

std::optional<hitchless::SaveStore> store;
hitchless::detail::TicketBase ticket;
std::function<std::string()> describe_outcome;

std::string text_of(const Result<void>& /*done*/) { return "ok"; }

std::string text_of(const Result<hitchless::Save>& save) {
  return std::string(save->root().get("text", "no text"));
}

std::string text_of(const Result<hitchless::Document>& section) {
  return std::string(section->root().get("text", "no text"));
}

std::string text_of(const Result<hitchless::SlotList>& slots) {
  std::string names;
  for (const hitchless::SlotInfo& slot : *slots) names += slot.name + ';';
  return names;
}

template <class T>
std::string outcome_of(const Result<T>& result) {
  if (result) return text_of(result);
  return std::string(to_string(result.error().code()))
      .append(": ")
      .append(result.error().message());
}

template <class T>
void follow(const hitchless::Ticket<T>& started) {
  ticket = started;
  describe_outcome = [started] { return outcome_of(started.wait()); };
}

template <class T>
void follow(const Result<T>& result) {
  ticket = {};
  describe_outcome = [result] { return outcome_of(result); };
}

/// The noise does not compress.
void write_text(hitchless::Writer& out, std::string_view text, std::size_t noise_size) {
  std::vector<std::uint8_t> noise(noise_size);
  std::minstd_rand random(static_cast<unsigned>(noise_size));
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(random() >> 8U);
  out.write("text", text);
  out.write("noise", noise);
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void open_store() {
  store.emplace(*hitchless::SaveStore::open_async("test"));
  follow(store->opened());
}

EMSCRIPTEN_KEEPALIVE void close_store() { store.reset(); }

/// An empty slot means a quick save.
EMSCRIPTEN_KEEPALIVE void save(const char* slot, const char* text, std::size_t noise_size) {
  follow(store->save(*slot == '\0' ? hitchless::Slot::quick() : slot,
                     [&](hitchless::Writer& out) { write_text(out, text, noise_size); }));
}

/// Replaces the sections below `count`.
EMSCRIPTEN_KEEPALIVE void save_sections(const char* text, unsigned count, std::size_t noise_size) {
  follow(store->save_changes("world", [&](hitchless::Capture& capture) {
    for (unsigned id = 0; id < count; ++id) {
      capture.section(hitchless::Key::number(id),
                      [&](hitchless::Writer& out) { write_text(out, text, noise_size); });
    }
  }));
}

EMSCRIPTEN_KEEPALIVE void load_section(unsigned id) {
  follow(store->load_section_async(hitchless::Key::number(id)));
}

EMSCRIPTEN_KEEPALIVE void load_section_now(unsigned id) {
  follow(store->load_section(hitchless::Key::number(id)));
}

EMSCRIPTEN_KEEPALIVE void load_now(const char* slot) { follow(store->load(slot)); }

EMSCRIPTEN_KEEPALIVE void load(const char* slot) {
  follow(store->load_async(slot, {.from = hitchless::LoadFrom::save_only}));
}

EMSCRIPTEN_KEEPALIVE void load_or_backup(const char* slot) { follow(store->load_async(slot)); }

EMSCRIPTEN_KEEPALIVE void load_backup(const char* slot) {
  follow(store->load_async(slot, {.from = hitchless::LoadFrom::backup_only}));
}

EMSCRIPTEN_KEEPALIVE void list() { follow(store->list_async()); }

EMSCRIPTEN_KEEPALIVE void remove_slot(const char* slot) { follow(store->remove_async(slot)); }

EMSCRIPTEN_KEEPALIVE void rename_slot(const char* from, const char* to) {
  follow(store->rename_async(from, to));
}

EMSCRIPTEN_KEEPALIVE bool ready() { return ticket.ready(); }

/// What the ticket's `wait()` gives now.
EMSCRIPTEN_KEEPALIVE const char* outcome() {
  static std::string text;
  text = describe_outcome();
  return text.c_str();
}
}
