#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/detail/section_copy.hpp>

#include <algorithm>
#include <bit>

namespace hitchless::detail {

void BufferCopy::make() noexcept {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_lent_, false)) return;
  bytes_.truncate(0);
  // Rounded up, since the next save's buffer will be a little fuller or emptier.
  if (bytes_.reserve(std::min(std::bit_ceil(buffer_.used), buffer_.bytes.size())))
    static_cast<void>(bytes_.append(buffer_.bytes.first(buffer_.used)));
  buffer_.bytes = bytes_.span();
}

void SectionCopy::Tap::attach(Encoder& out, const Key& section, SectionCopy& copy) noexcept {
  target_ = out.interpose(*this);
  copy_ = &copy;
  copy.info_ = {StreamRole::section, id_of(section), out.settings().data_version};
  copy.limits_ = out.settings().limits;
  copy.count_ = 0;
  copy.is_whole_ = true;
}

Result<void> SectionCopy::Tap::submit(Buffer& buffer) {
  BufferCopy* piece = buffer.used != 0 ? copy_->add(buffer) : nullptr;
  if (piece != nullptr && !target_->copy_later(buffer, *piece)) piece->make();
  return target_->submit(buffer);
}

bool SectionCopy::stock(std::size_t count) noexcept {
  while (pieces_.size() < count) {
    auto piece = Counted::make<BufferCopy>(pieces_.allocator(), pieces_.allocator());
    if (!piece || !pieces_.push_back(std::move(piece))) return false;
  }
  return true;
}

void SectionCopy::prepare_like(const SectionCopy& other) noexcept {
  // With some to spare, since a section may start in a buffer that another has half filled.
  const std::size_t enough = other.count_ + 3;
  if (pieces_.size() > enough + (other.count_ / 4)) {
    pieces_.truncate(other.count_);
    count_ = std::min(count_, other.count_);
  }
  if (pieces_.size() <= other.count_) static_cast<void>(stock(enough));
}

BufferCopy* SectionCopy::add(const Buffer& buffer) noexcept {
  // The save itself can still succeed, so only the copy fails.
  is_whole_ = is_whole_ && stock(count_ + 1);
  if (!is_whole_) return nullptr;
  // The owner of an earlier buffer may yet call `make`, which then copies this one a little early.
  BufferCopy& piece = *pieces_[count_++];
  const std::lock_guard lock(piece.mutex_);
  piece.buffer_ = buffer;
  piece.is_lent_ = true;
  return &piece;
}

Result<Section> SectionCopy::to_section() const {
  const auto pieces = pieces_.span().first(count_);
  std::size_t size = 0;
  for (const Shared<BufferCopy>& piece : pieces) {
    piece->make();
    if (piece->buffer_.bytes.size() != piece->buffer_.used) return out_of_memory();
    size += piece->buffer_.used;
  }
  auto data = SectionData::make(info_, {.limits = limits_, .allocator = pieces_.allocator()});
  HITCHLESS_TRY(data);
  if (!is_whole_ || !(*data)->reserve(count_, size)) return out_of_memory();
  for (const Shared<BufferCopy>& piece : pieces) HITCHLESS_TRY((*data)->add(piece->buffer_));
  return make_movable(Section(std::move(*data)), pieces_.allocator());
}

}  // namespace hitchless::detail
