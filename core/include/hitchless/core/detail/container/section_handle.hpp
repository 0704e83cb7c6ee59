#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/section.hpp>

namespace hitchless::detail {

class MovableSection;

/// Such as "the root" or "section #7", as the message of an error.
Error name_of(const StreamInfo& stream) noexcept;
Error repeated(const StreamInfo& stream) noexcept;

/// What lies behind a `Section`: its blocks themselves, or a way to them.
class SectionHandle : public Counted {
 public:
  [[nodiscard]] const StreamInfo& info() const noexcept { return info_; }
  [[nodiscard]] virtual std::size_t raw_size() const noexcept = 0;
  [[nodiscard]] virtual std::size_t stored_size() const noexcept = 0;

  /// Its blocks, read from their pack and verified if they are not in memory. May throw.
  virtual Result<Shared<SectionData>> in_memory() = 0;

  /// Null if its blocks stay where they are.
  [[nodiscard]] virtual MovableSection* movable() noexcept { return nullptr; }

 protected:
  explicit SectionHandle(const StreamInfo& info) noexcept : info_(info) {}

 private:
  StreamInfo info_;
};

}  // namespace hitchless::detail
