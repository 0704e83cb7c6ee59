#include "store/packs/gathering.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

#include <algorithm>

namespace hitchless::detail::store {
namespace {

const StreamInfo& stream_of(const Part& part) noexcept {
  return part.carried ? part.carried->info() : part.stream;
}

}  // namespace

Gathering::Gathering(SlotFolder& folder, bool is_whole, SaveStats& stats)
    : folder_(&folder),
      stats_(&stats),
      settings_(folder.read_settings()),
      changes_{.is_whole = is_whole} {}

Result<bool> Gathering::add(const Part& part, const Stage* earlier) {
  if (!in_hand_) {
    auto whole = take_in(part);
    HITCHLESS_TRY(whole);
    if (!*whole) return true;
    const SectionData& data = **whole;
    stats_->raw_bytes += data.raw_size();
    HITCHLESS_TRY(check_size_of(data, settings_.limits));
    const bool is_section = data.info().role == StreamRole::section;
    const Result<std::uint64_t> digest = is_section ? digest_of(data) : std::uint64_t{0};
    HITCHLESS_TRY(digest);
    in_hand_ = {data.info().id, std::move(*whole), *digest};
    if (part.carried && part.carried->movable() != nullptr)
      carried_.emplace_back(part.carried, in_hand_.version());
  }
  if (!compressor_ && in_hand_.loose->info().role == StreamRole::section) {
    Result<bool> is_stored = is_stored_already(earlier);
    if (!is_stored || *is_stored || folder_->is_settling()) return is_stored;
  }
  Result<bool> compressed = compress();
  if (compressed && *compressed) keep();
  return compressed;
}

// Until it is dealt with, a stream is among the debts, as it would be should the save end here.
Result<void> Gathering::claim(const StreamInfo& stream) {
  bool is_new = false;
  if (stream.role == StreamRole::section) {
    is_new = !changes_.sections.contains(stream.id) && changes_.owed.insert(stream.id).second;
  } else if (stream.role == StreamRole::root) {
    is_new = !changes_.root && !std::exchange(changes_.owes_root, true);
  } else {
    is_new = !std::exchange(has_game_data_, true);
  }
  return is_new ? Result<void>() : repeated(stream);
}

void Gathering::note_lost(const Part& part) { static_cast<void>(claim(stream_of(part))); }

Result<Shared<SectionData>> Gathering::take_in(const Part& part) {
  const StreamInfo& stream = stream_of(part);
  if (part.removes || part.carried) {
    HITCHLESS_TRY(claim(stream));
    Location place{stream.id};
    if (part.carried) {
      place = place_of(*part.carried);
      if (!place) return part.carried->in_memory();
      carried_.emplace_back(part.carried, place.version());
    }
    changes_.sections[stream.id] = std::move(place);
    changes_.owed.erase(stream.id);
    return Shared<SectionData>();
  }
  Shared<SectionData>& data = open_streams_[part.stream_number];
  if (!data) {
    HITCHLESS_TRY(claim(stream));
    auto made = SectionData::make(stream, settings_);
    HITCHLESS_TRY(made);
    data = std::move(*made);
  }
  if (!part.bytes.empty()) HITCHLESS_TRY(data->add(part.buffer()));
  if (!part.last) return Shared<SectionData>();
  return std::move(open_streams_.extract(part.stream_number).mapped());
}

// The stored copy is verified, so that a game which writes a damaged section again mends it.
Result<bool> Gathering::is_stored_already(const Stage* earlier) {
  Location stored = CurrentSave::find(earlier, in_hand_.id).location;
  if (stored.version() != in_hand_.version() || !folder_->packs().fetch(stored)) return false;
  const auto read = stored.read();
  if (failed_with(read, ErrorCode::out_of_memory)) return read.error();
  if (!read) return false;
  changes_.sections[in_hand_.id] = std::move(stored);
  changes_.owed.erase(std::exchange(in_hand_, {}).id);
  return true;
}

Result<bool> Gathering::compress() {
  const Codec* codec = folder_->write_settings().codec;
  const SectionData& data = *in_hand_.loose;
  if (codec == nullptr || data.compressed() || data.info().role == StreamRole::game_data)
    return true;
  if (!compressor_) compressor_.emplace(in_hand_.loose, *codec, settings_);
  const Environment& environment = folder_->environment();
  const Zone zone(environment.hooks(), "hitchless compress");
  const Duration start = environment.clock().steady();
  auto compressed = compressor_->step();
  stats_->compress_time += environment.clock().steady() - start;
  HITCHLESS_TRY(compressed);
  if (!*compressed) return false;
  in_hand_.loose = std::move(*compressed);
  compressor_.reset();
  return true;
}

void Gathering::keep() {
  const Location whole = std::exchange(in_hand_, {});
  const StreamRole role = whole.loose->info().role;
  if (role == StreamRole::section) {
    changes_.sections[whole.id] = whole;
    changes_.owed.erase(whole.id);
    batch_.push_back(whole.id);
    batch_size_ += weight_of(whole);
    changed_size_ += weight_of(whole);
  } else if (role == StreamRole::root) {
    changes_.root = whole.loose;
    changes_.owes_root = false;
  } else {
    changes_.game_data = whole.loose;
  }
}

bool Gathering::has_pack_to_write(const PackStack& base) const noexcept {
  // A save that has come this far may well go further, and packs that turn out small for its world
  // would be joined soon after.
  const std::uint64_t likely_size = std::max(3 * changed_size_, live_size_of(base));
  return pack_ || batch_size_ >= full_pack_size(likely_size);
}

Result<void> Gathering::write_pack(const PackStack& base) {
  if (!pack_) {
    std::sort(batch_.begin(), batch_.end());
    std::vector<Location> sections;
    sections.reserve(batch_.size());
    for (const KeyId& id : batch_) sections.push_back(changes_.sections[id]);
    batch_.clear();
    batch_size_ = 0;
    pack_.emplace(*folder_, std::move(sections), table_on(base, false), *stats_);
  }
  const Result<bool> done = pack_->step();
  HITCHLESS_TRY(done);
  if (!*done) return {};
  changes_.then(pack_->changes());
  pack_.reset();
  return {};
}

void Gathering::release_carried(const PackStack& stored) noexcept {
  for (const auto& [handle, version] : std::exchange(carried_, {})) {
    const Location place = stored.find(handle->info().id);
    // A later save that was durable first may have replaced it.
    if (version && version == place.version()) move_to(*handle, place);
  }
}

}  // namespace hitchless::detail::store
