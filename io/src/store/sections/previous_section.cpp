// The search for an earlier version of a section, in older saves and in the packs below its own.
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "store/requests/request.hpp"
#include "store/sections/current_section.hpp"
#include "store/sections/save_loading.hpp"

namespace hitchless::detail::store {
namespace {

/// Whether the search ends with it, rather than going on to the next place.
template <class T>
bool ends_the_search(const Result<T>& result) noexcept {
  return failed_with(result, ErrorCode::out_of_memory) ||
         failed_with(result, ErrorCode::would_block);
}

class PreviousSectionRequest final : public Request {
 public:
  PreviousSectionRequest(Engine& engine, const Key& id, Reading reading)
      : Request(engine, "hitchless looking for an earlier version of a section", {}),
        id_(id),
        reading_(reading) {}

 private:
  struct OlderSave {
    std::string file;
    std::uint32_t depth = 0;
  };

  // Each phase gives true once the request is done.
  Result<bool> advance() override { return (this->*phase_)(); }

  Result<bool> read_current() {
    if (!reader_) reader_.emplace(folder(), id_, reading_);
    auto read = reader_->step();
    if (ends_the_search(read) || failed_with(read, ErrorCode::invalid_argument))
      return read.error();
    if (read && !*read) return false;
    if (read) current_ = std::move(*read);
    reader_.reset();
    list_hidden_versions();
    auto names = folder().names();
    HITCHLESS_TRY(names);
    unread_ = std::move(*names);
    std::erase_if(unread_, [](const std::string& name) { return !SlotFiles::owning(name); });
    phase_ = &PreviousSectionRequest::find_older_saves;
    return false;
  }

  void list_hidden_versions() {
    if (!folder().current().head()) return;
    const PackStack& stack = base_of(*folder().current().head()).contents.stack;
    for (Location place = stack.find(id_of(id_)); place; place = stack.find_below(place))
      hidden_.push_back(place);
    std::reverse(hidden_.begin(), hidden_.end());
  }

  Result<bool> find_older_saves() {
    if (unread_.empty()) {
      std::sort(older_.begin(), older_.end(),
                [](const OlderSave& a, const OlderSave& b) { return a.depth < b.depth; });
      phase_ = &PreviousSectionRequest::load_older_save;
      return false;
    }
    const std::string file = std::move(unread_.back());
    unread_.pop_back();
    const Result<SaveInfo> info = folder().info(file);
    if (ends_the_search(info)) return info.error();
    const SaveRecord* own = folder().descent().head();
    if (!info || own == nullptr) return false;
    const SaveRecord& record = *folder().catalog().find(file)->record;
    if (record.id != own->id && own->descends_from(record))
      older_.push_back({file, record.lineage.self.depth});
    return false;
  }

  Result<bool> load_older_save() {
    if (older_.empty()) {
      if (!hidden_.empty()) return try_hidden_version();
      return Error(ErrorCode::not_found, "no save has one that can be read");
    }
    if (!loading_) loading_.emplace(folder(), older_.back().file, Decode::root_only, reading_);
    const Result<bool> loaded = loading_->step();
    if (ends_the_search(loaded)) return loaded.error();
    if (!loaded) leave_older_save();
    if (loaded && *loaded) phase_ = &PreviousSectionRequest::try_older_save;
    return false;
  }

  // A save that has a pack has its version or a later one. One that lacks it was made before it.
  Result<bool> try_older_save() {
    const Save save = loading_->save();
    const PackStack* stack = data_of(save)->stack();
    const auto has_hidden_pack = [&](const PackStack::Layer& layer) {
      return hidden_.back().pack && layer.pack->id() == hidden_.back().pack->id();
    };
    if (!hidden_.empty() &&
        (stack == nullptr ||
         std::none_of(stack->layers.begin(), stack->layers.end(), has_hidden_pack)))
      return try_hidden_version();
    if (stack != nullptr && !is_at_hand(stack->find(id_of(id_)))) return false;
    leave_older_save();
    return offer(save.section_document(id_));
  }

  void leave_older_save() noexcept {
    loading_.reset();
    older_.pop_back();
    phase_ = &PreviousSectionRequest::load_older_save;
  }

  Result<bool> try_hidden_version() {
    const Location place = hidden_.back();
    if (!is_at_hand(place)) return false;
    hidden_.pop_back();
    return offer(decode(place));
  }

  [[nodiscard]] bool is_at_hand(const Location& place) const {
    return reading_ == Reading::at_once || folder().packs().fetch(place);
  }

  Result<bool> offer(const Result<Document>& found) {
    if (ends_the_search(found)) return found.error();
    if (!found || (current_ && have_same_bytes(*found, *current_))) return false;
    ticket->document = *found;
    return true;
  }

  static bool have_same_bytes(const Document& one, const Document& other) noexcept {
    const auto a = bytes_of(one);
    const auto b = bytes_of(other);
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

  Key id_;
  Reading reading_;
  Result<bool> (PreviousSectionRequest::*phase_)() = &PreviousSectionRequest::read_current;
  std::optional<CurrentSection> reader_;
  /// Nothing if it cannot be read.
  std::optional<Document> current_;
  std::vector<std::string> unread_;
  /// These two have the latest last.
  std::vector<Location> hidden_;
  std::vector<OlderSave> older_;
  std::optional<SaveLoading> loading_;
};

}  // namespace

TicketBase start_load_previous_section(Engine& engine, const Key& id, Reading reading) noexcept {
  return start_request<PreviousSectionRequest>(engine, id, reading);
}

}  // namespace hitchless::detail::store
