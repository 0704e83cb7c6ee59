#include "store/slots/file_copy.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail::store {

Result<bool> FileCopy::step() {
  if (committed_) {
    folder_->catalog().note_copied(from_, to_);
    return true;
  }
  if (!transaction_) {
    HITCHLESS_TRY(begin());
  } else if (copied_ < source_->size()) {
    const auto size = std::min<std::uint64_t>(piece_.size(), source_->size() - copied_);
    if (!folder_->fetch(*source_, copied_, size)) return false;
    const auto piece = std::span(piece_).first(static_cast<std::size_t>(size));
    HITCHLESS_TRY(source_->read(copied_, piece));
    HITCHLESS_TRY(transaction_->append(piece));
    copied_ += size;
  } else {
    opened_.reset();
    committed_ = true;
    HITCHLESS_TRY(folder_->commit(*transaction_, to_, keep_old_as_));
  }
  return false;
}

Result<void> FileCopy::begin() {
  if (source_ == nullptr) {
    auto source = folder_->open(from_);
    HITCHLESS_TRY(source);
    opened_ = std::move(*source);
    source_ = opened_.get();
  }
  auto transaction = folder_->begin();
  HITCHLESS_TRY(transaction);
  piece_.resize(std::size_t{64} << 10);
  transaction_ = std::move(*transaction);
  return {};
}

}  // namespace hitchless::detail::store
