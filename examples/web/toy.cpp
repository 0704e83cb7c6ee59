// A game that saves in a browser: it opens its store asynchronously, pumps it for a moment in each
// frame, and never waits. page.js draws, and calls the functions at the end of this file.
#include <hitchless/hitchless.hpp>

#include <emscripten.h>

#include <chrono>
#include <optional>
#include <string>

#include "world.hpp"

// clang-format off
EM_JS(void, show_status, (const char* text, bool failed), { Module.page.showStatus(UTF8ToString(text), failed); })
EM_JS(void, clear_slots, (), { Module.page.clearSlots(); })
EM_JS(void, show_slot, (const char* name, const char* summary, double milliseconds), {
  Module.page.showSlot(UTF8ToString(name), UTF8ToString(summary), milliseconds);
})
EM_JS(void, draw_sparks, (const Spark* sparks, std::size_t count), {
  Module.page.drawSparks(HEAPF32.subarray(sparks / 4, sparks / 4 + count * 5));
})
// clang-format on

namespace {

using hitchless::Result;

World world;
std::optional<hitchless::SaveStore> store;

void say(const std::string& text) { show_status(text.c_str(), false); }

/// Shows the error, if there is one.
template <class T>
bool succeeded(const Result<T>& result) {
  if (!result) show_status(std::string(result.error().message()).c_str(), true);
  return static_cast<bool>(result);
}

void refresh_slots() {
  store->list_async().on_done([](const Result<hitchless::SlotList>& slots) {
    if (!succeeded(slots)) return;
    clear_slots();
    for (const hitchless::SlotInfo& slot : *slots) {
      if (!slot.save) {
        show_slot(slot.name.c_str(), "Cannot be read", 0);
        continue;
      }
      const hitchless::Metadata& about = slot.save->metadata();
      const std::chrono::duration<double, std::milli> time = about.time.time_since_epoch();
      const std::string summary =
          about.title + ", " + std::to_string(slot.save->file_size() / 1000) + " kB";
      show_slot(slot.name.c_str(), summary.c_str(), time.count());
    }
  });
}

void save(const hitchless::Slot& slot) {
  const std::string title = std::to_string(world.sparks.size()) + " sparks";
  const hitchless::SaveTicket ticket = store->save(
      slot, {.title = title}, [](hitchless::Writer& out) { out.write("world", world); });
  say("Saving…");
  ticket.on_done([ticket](const Result<void>& saved) {
    if (!succeeded(saved)) return;
    say("Saved " + std::string(ticket.slot()));
    refresh_slots();
  });
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void add_burst(float x, float y) { world.burst(x, y); }

EMSCRIPTEN_KEEPALIVE void save_as(const char* slot) { save(slot); }

EMSCRIPTEN_KEEPALIVE void quick_save() { save(hitchless::Slot::quick()); }

EMSCRIPTEN_KEEPALIVE void load_slot(const char* slot) {
  store->load_async(slot).on_done([name = std::string(slot)](const Result<hitchless::Save>& save) {
    if (!succeeded(save)) return;
    if (save->root().read("world", world)) {
      say((save->recovery() ? "Loaded the backup of " : "Loaded ") + name);
    } else {
      show_status("That save holds no world", true);
    }
  });
}

EMSCRIPTEN_KEEPALIVE void delete_slot(const char* slot) {
  store->remove_async(slot).on_done([name = std::string(slot)](const Result<void>& removed) {
    if (succeeded(removed)) say("Deleted " + name);
    refresh_slots();
  });
}

EMSCRIPTEN_KEEPALIVE void pump_saves() {
  store->pump(std::chrono::milliseconds(2));
  store->run_callbacks();
}

EMSCRIPTEN_KEEPALIVE void advance(float seconds) {
  world.advance(seconds);
  draw_sparks(world.sparks.data(), world.sparks.size());
}

/// The other functions may be called once this has given true.
EMSCRIPTEN_KEEPALIVE bool start() {
  auto opened = hitchless::SaveStore::open_async(
      "sparks", {.mode = hitchless::WorkMode::pumped, .pool = {.size = std::size_t{2} << 20}});
  if (!succeeded(opened)) return false;
  store.emplace(std::move(*opened));
  refresh_slots();
  for (const float x : {-170.0F, -90.0F, 120.0F, 190.0F}) world.burst(x, x / 2);
  return true;
}
}
