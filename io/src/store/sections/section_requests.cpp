// Loading, prefetching and compressing single sections.
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/io/detail/decode_async.hpp>
#include <hitchless/io/save_store.hpp>

#include "store/requests/request.hpp"
#include "store/sections/current_section.hpp"

namespace hitchless {
namespace detail {
namespace store {
namespace {

/// Needs no earlier save to be written, so it leaves each to wait for its thumbnail.
class SectionRequest : public Request {
 public:
  SectionRequest(Engine& engine, const char* action) : Request(engine, action, {}) {}

  [[nodiscard]] bool reads(std::string_view /*slot*/) const noexcept final { return false; }
};

class LoadSectionRequest final : public SectionRequest {
 public:
  enum class For : std::uint8_t { ticket, later };

  LoadSectionRequest(Engine& engine, const Key& id, Reading reading, For purpose)
      : SectionRequest(engine, "hitchless loading a section"),
        id_(id_of(id)),
        purpose_(purpose),
        reader_(engine.folder(), id, reading, engine.load_given()) {}

  [[nodiscard]] bool reads_current_save() const noexcept override { return true; }

 private:
  Result<bool> advance() override {
    auto document = reader_.step();
    // The load that follows will say what is wrong.
    if (!document && purpose_ == For::later) return true;
    HITCHLESS_TRY(document);
    if (!*document) return false;
    if (purpose_ == For::later) {
      folder().prefetched().add(id_, reader_.version(), std::move(**document));
    } else {
      ticket->document = std::move(*document);
    }
    return true;
  }

  KeyId id_;
  For purpose_;
  CurrentSection reader_;
};

class DecodeRequest final : public SectionRequest {
 public:
  DecodeRequest(Engine& engine, Location place)
      : SectionRequest(engine, "hitchless loading a section"), place_(std::move(place)) {}

 private:
  Result<bool> advance() override {
    if (!folder().packs().fetch(place_)) return false;
    auto document = decode(place_);
    HITCHLESS_TRY(document);
    ticket->document = std::move(*document);
    return true;
  }

  Location place_;
};

class CompressRequest final : public SectionRequest {
 public:
  CompressRequest(Engine& engine, Section section)
      : SectionRequest(engine, "hitchless compressing a section"), section_(std::move(section)) {}

  [[nodiscard]] bool needs_storage() const noexcept override { return false; }

 private:
  Result<bool> advance() override {
    MovableSection& section = *data_of(section_)->movable();
    if (!compressor_) {
      const Codec* codec = folder().write_settings().codec;
      if (codec == nullptr || section.place()) return true;
      auto blocks = section.in_memory();
      HITCHLESS_TRY(blocks);
      compressor_.emplace(std::move(*blocks), *codec, folder().read_settings());
    }
    auto compressed = compressor_->step();
    HITCHLESS_TRY(compressed);
    if (!*compressed) return false;
    section.replace_blocks(std::move(*compressed));
    return true;
  }

  Section section_;
  std::optional<SectionCompressor> compressor_;
};

Ticket<Document> start_load_section(Engine& engine, const Key& id, Reading reading,
                                    LoadSectionRequest::For purpose) noexcept {
  return Ticket<Document>(start_request<LoadSectionRequest>(engine, id, reading, purpose));
}

Ticket<Document> finished_with(const Result<Document>& document) noexcept {
  auto state = Counted::make<TicketState>(nullptr);
  if (state && document) state->document = *document;
  if (state) state->finish(document ? Result<void>() : document.error());
  return Ticket<Document>(TicketBase(std::move(state)));
}

}  // namespace
}  // namespace store

bool is_in_memory(const Section& section) noexcept { return !place_of(*data_of(section)).pack; }

Ticket<Document> decode_async(const Section& section) noexcept {
  const Location place = place_of(*data_of(section));
  std::optional<TicketBase> started;
  if (Counted* link = place.pack ? place.pack->settings().store.get() : nullptr) {
    static_cast<store::StoreLink*>(link)->if_open([&](store::Engine& engine) {
      const Result<bool> is_at_hand = without_exceptions(
          [&]() -> Result<bool> { return !engine.driver().has_thread() && prefetch(place); });
      if (is_at_hand && !*is_at_hand)
        started = store::start_request<store::DecodeRequest>(engine, place);
    });
  }
  return started ? Ticket<Document>(*started) : store::finished_with(section.decode());
}

}  // namespace detail

Result<Document> SaveStore::load_section(const Key& id) noexcept {
  using namespace detail::store;
  return start_load_section(*engine_, id, Reading::at_once, LoadSectionRequest::For::ticket).wait();
}

Ticket<Document> SaveStore::load_section_async(const Key& id) noexcept {
  using namespace detail::store;
  return start_load_section(*engine_, id, Reading::once_fetched, LoadSectionRequest::For::ticket);
}

void SaveStore::prefetch_section(const Key& id) noexcept {
  using namespace detail::store;
  start_load_section(*engine_, id, Reading::once_fetched, LoadSectionRequest::For::later);
}

Result<Document> SaveStore::load_previous_section(const Key& id) noexcept {
  using namespace detail::store;
  return Ticket<Document>(start_load_previous_section(*engine_, id, Reading::at_once)).wait();
}

Ticket<Document> SaveStore::load_previous_section_async(const Key& id) noexcept {
  using namespace detail::store;
  return Ticket<Document>(start_load_previous_section(*engine_, id, Reading::once_fetched));
}

SnapshotOptions SaveStore::snapshot_options() const noexcept {
  const StoreOptions& options = engine_->environment().options();
  return {.limits = options.limits, .allocator = options.allocator, .clock = options.clock};
}

void SaveStore::compress_later(const Section& section) noexcept {
  detail::store::start_request<detail::store::CompressRequest>(*engine_, section);
}

}  // namespace hitchless
