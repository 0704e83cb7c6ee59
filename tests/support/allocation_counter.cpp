#include "support/allocation_counter.hpp"

#include <hitchless/core/detail/base/compiler.hpp>

#include <cerrno>
#include <cstdlib>
#include <new>

#include "support/sanitizers.hpp"

// A static glibc, as on the 32-bit targets, does not let part of its heap be replaced.
#if !HITCHLESS_TEST_SANITIZED && defined(__GLIBC__) && defined(__LP64__)
#define HITCHLESS_TEST_REPLACES_MALLOC 1
#else
#define HITCHLESS_TEST_REPLACES_MALLOC 0
#endif

namespace hitchless::test {
namespace {

thread_local AllocationCounter* active_allocation_counter = nullptr;

}  // namespace

AllocationCounter::AllocationCounter() noexcept { active_allocation_counter = this; }
AllocationCounter::~AllocationCounter() { active_allocation_counter = nullptr; }

bool AllocationCounter::sees_malloc() noexcept {
  return (HITCHLESS_TEST_SANITIZED + HITCHLESS_TEST_REPLACES_MALLOC) != 0;
}

bool AllocationCounter::can_refuse() noexcept { return HITCHLESS_TEST_SANITIZED == 0; }

bool AllocationCounter::admit() noexcept {
  AllocationCounter* counter = active_allocation_counter;
  return counter == nullptr || ++counter->count_ != counter->refused_;
}

}  // namespace hitchless::test

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#if HITCHLESS_TEST_SANITIZED

extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                  std::size_t),
                                                         void (*)(const volatile void*));

[[maybe_unused]] const int allocation_hooks = __sanitizer_install_malloc_and_free_hooks(
    [](const volatile void*, std::size_t) { hitchless::test::AllocationCounter::admit(); },
    [](const volatile void*) {});

#elif HITCHLESS_TEST_REPLACES_MALLOC

extern "C" {

void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
  return hitchless::test::AllocationCounter::admit() ? __libc_malloc(size) : nullptr;
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  return hitchless::test::AllocationCounter::admit() ? __libc_calloc(count, size) : nullptr;
}
void* realloc(void* memory, std::size_t size) noexcept {
  return hitchless::test::AllocationCounter::admit() ? __libc_realloc(memory, size) : nullptr;
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return hitchless::test::AllocationCounter::admit() ? __libc_memalign(alignment, size) : nullptr;
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = aligned_alloc(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}

}  // extern "C"

#else

HITCHLESS_NOINLINE void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return hitchless::test::AllocationCounter::admit() ? std::malloc(size == 0 ? 1 : size) : nullptr;
}
HITCHLESS_NOINLINE void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
#if HITCHLESS_HAS_EXCEPTIONS
  throw std::bad_alloc();
#else
  std::abort();
#endif
}
HITCHLESS_NOINLINE void operator delete(void* memory) noexcept { std::free(memory); }
HITCHLESS_NOINLINE void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

#endif
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
