#pragma once

#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/wire.hpp>

namespace hitchless::detail {

/// Works out the steps of a flat type.
class FlatLayout {
 public:
  /// False if the type is not flat.
  bool describe(const Type& type) noexcept;

  [[nodiscard]] std::span<const Step> steps() const noexcept { return {steps_.data(), size_}; }

 private:
  bool add(const Type& type) noexcept;
  bool add_fixed(std::uint32_t size) noexcept;
  bool add_counted(std::uint32_t count_size, std::uint32_t element_size, bool is_text) noexcept;

  std::array<Step, max_counted_steps + 1> steps_;
  std::size_t size_ = 0;
  std::uint64_t fixed_ = 0;
};

/// The count of a step whose fixed bytes end at `end`.
template <class ByteView>
HITCHLESS_INLINE std::uint32_t count_before(const Step& step, ByteView bytes,
                                            std::size_t end) noexcept {
  if (step.count_size == 4) return bytes.template little<std::uint32_t>(end - 4);
  return step.count_size == 1 ? bytes.template little<std::uint8_t>(end - 1) : 0;
}

}  // namespace hitchless::detail
