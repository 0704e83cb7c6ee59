#pragma once

#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// Copies one file into a transaction, a piece at a time, and commits it.
class FileCopy {
 public:
  FileCopy(SlotFolder& folder, std::string from, std::string to, std::string keep_old_as)
      : folder_(&folder),
        from_(std::move(from)),
        to_(std::move(to)),
        keep_old_as_(std::move(keep_old_as)) {}
  /// From a file that is open already, and must outlive it.
  FileCopy(SlotFolder& folder, Source& from, std::string to)
      : folder_(&folder), to_(std::move(to)), source_(&from) {}

  Result<bool> step();

 private:
  Result<void> begin();

  SlotFolder* folder_;
  std::string from_;
  std::string to_;
  std::string keep_old_as_;
  std::unique_ptr<Source> opened_;
  Source* source_ = nullptr;
  std::unique_ptr<Transaction> transaction_;
  std::vector<std::byte> piece_;
  std::uint64_t copied_ = 0;
  bool committed_ = false;
};

}  // namespace hitchless::detail::store
