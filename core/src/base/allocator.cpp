#include <hitchless/core/allocator.hpp>

#include <new>

namespace hitchless::detail {

void* allocate(Allocator* allocator, std::size_t size) noexcept {
  return allocator != nullptr ? allocator->allocate(size) : ::operator new(size, std::nothrow);
}

void deallocate(Allocator* allocator, void* memory, std::size_t size) noexcept {
  if (memory == nullptr) return;
  if (allocator != nullptr) {
    allocator->deallocate(memory, size);
  } else {
    ::operator delete(memory);
  }
}

}  // namespace hitchless::detail
