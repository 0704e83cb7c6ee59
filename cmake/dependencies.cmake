# What the library is built from: an installed copy where there is one, else a pinned download.
#
# Defines hitchless_internals, which gives a target the third-party include paths, and
# hitchless_libraries, the libraries that a program must link beside Hitchless.

include(CheckCXXSourceCompiles)
include(FetchContent)
include(${CMAKE_CURRENT_LIST_DIR}/compile_zstd.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/find_library.cmake)

# Unpacks an archive without running its CMake files, and sets `folder` to where.
function(hitchless_download name url sha256 folder)
  FetchContent_Declare(hitchless_${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(hitchless_${name})
  set(${folder} ${hitchless_${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# Copies a header-only library into the build tree. A cross build can then use the host's copy
# without having the host's other headers on its include path. HEADERS after the first may be
# patterns.
function(hitchless_copy_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "URL;SHA256" "HEADERS;PATH_SUFFIXES")
  string(TOUPPER HITCHLESS_${name}_INCLUDE_DIR folder)
  list(GET arg_HEADERS 0 first_header)
  find_path(${folder} ${first_header} PATHS /usr/local/include /usr/include
    PATH_SUFFIXES ${arg_PATH_SUFFIXES} CMAKE_FIND_ROOT_PATH_BOTH)
  if(NOT ${folder})
    hitchless_download(${name} ${arg_URL} ${arg_SHA256} ${folder})
  endif()
  list(TRANSFORM arg_HEADERS PREPEND ${${folder}}/)
  file(GLOB headers RELATIVE ${${folder}} ${arg_HEADERS})
  foreach(header IN LISTS headers)
    configure_file(${${folder}}/${header} ${PROJECT_BINARY_DIR}/third_party/${header} COPYONLY)
  endforeach()
endfunction()

add_library(hitchless_internals INTERFACE)
target_include_directories(hitchless_internals SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/third_party)
target_compile_definitions(hitchless_internals INTERFACE XXH_INLINE_ALL= _FILE_OFFSET_BITS=64)
set(hitchless_libraries "")

hitchless_copy_headers(xxhash HEADERS xxhash.h
  URL https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.3.tar.gz
  SHA256 aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)

hitchless_copy_headers(highway HEADERS hwy/highway.h hwy/*.h hwy/ops/*.h
  URL https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
  SHA256 7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343)

if(NOT HITCHLESS_BACKEND_SAFE)
  hitchless_copy_headers(concurrentqueue
    HEADERS concurrentqueue.h blockingconcurrentqueue.h lightweightsemaphore.h
    PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel moodycamel
    URL https://github.com/cameron314/concurrentqueue/archive/refs/tags/v1.0.4.tar.gz
    SHA256 87fbc9884d60d0d4bf3462c18f4c0ee0a9311d0519341cac7cbd361c885e5281)
  find_package(Threads REQUIRED)
  list(APPEND hitchless_libraries Threads::Threads)
endif()

if(EMSCRIPTEN)
  include(${CMAKE_CURRENT_LIST_DIR}/wasm_stack.cmake)
endif()

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  check_cxx_source_compiles("#include <atomic>
    std::atomic<long long> count;
    int main() { return static_cast<int>(++count); }" HITCHLESS_INLINE_ATOMICS)
  if(NOT HITCHLESS_INLINE_ATOMICS)
    list(APPEND hitchless_libraries atomic)
  endif()
endif()

set(HITCHLESS_HAS_ZSTD ${HITCHLESS_ZSTD})
if(HITCHLESS_ZSTD AND HITCHLESS_ZSTD_SOURCE_DIR)
  hitchless_compile_zstd(${HITCHLESS_ZSTD_SOURCE_DIR})
elseif(HITCHLESS_ZSTD)
  hitchless_find_library(zstd)
  if(TARGET hitchless::zstd)
    list(APPEND hitchless_libraries hitchless::zstd)
  else()
    hitchless_download(zstd
      https://github.com/facebook/zstd/releases/download/v1.5.7/zstd-1.5.7.tar.gz
      eb33e51f49a15e023950cd7825ca74a4a2b43db8354825ac24fc1b7ee09e6fa3 zstd_folder)
    hitchless_compile_zstd(${zstd_folder})
  endif()
endif()

set(HITCHLESS_HAS_SODIUM OFF)
if(HITCHLESS_SODIUM)
  hitchless_find_library(sodium)
  if(TARGET hitchless::sodium)
    set(HITCHLESS_HAS_SODIUM ON)
    list(APPEND hitchless_libraries hitchless::sodium)
  endif()
endif()

target_link_libraries(hitchless_internals INTERFACE ${hitchless_libraries})
message(STATUS "Hitchless: ${HITCHLESS_BACKEND} backend, zstd ${HITCHLESS_HAS_ZSTD}, "
  "libsodium ${HITCHLESS_HAS_SODIUM}")
