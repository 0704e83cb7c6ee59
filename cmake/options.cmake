# Every option of the build. docs/building.md describes them.

set(default_backend fast)
if(EMSCRIPTEN)
  set(default_backend safe)
endif()
set(HITCHLESS_BACKEND ${default_backend} CACHE STRING "fast (a writer thread) or safe (no threads)")
set_property(CACHE HITCHLESS_BACKEND PROPERTY STRINGS fast safe)
if(NOT HITCHLESS_BACKEND MATCHES "^(fast|safe)$")
  message(FATAL_ERROR "HITCHLESS_BACKEND is '${HITCHLESS_BACKEND}'; it must be fast or safe")
endif()
string(COMPARE EQUAL "${HITCHLESS_BACKEND}" safe HITCHLESS_BACKEND_SAFE)

option(HITCHLESS_ZSTD "Compress with zstd" ON)
set(HITCHLESS_ZSTD_SOURCE_DIR "" CACHE PATH "Compile zstd from this source tree")
option(HITCHLESS_SODIUM "Use libsodium if it is installed" ON)
option(HITCHLESS_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

option(HITCHLESS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HITCHLESS_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HITCHLESS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(HITCHLESS_BUILD_CLI "Build the hitchless command" ${PROJECT_IS_TOP_LEVEL})
option(HITCHLESS_BUILD_FUZZERS "Build the fuzzers (needs clang)" OFF)

option(HITCHLESS_WERROR "Treat warnings in Hitchless's own targets as errors" OFF)
set(HITCHLESS_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=, such as address,undefined")

# These hold for this folder and below, so a project that embeds Hitchless keeps its own.
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  # Most of a file's time goes to its headers.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
endif()
if(HITCHLESS_SANITIZE)
  add_compile_options(-fsanitize=${HITCHLESS_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HITCHLESS_SANITIZE})
  if(HITCHLESS_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wno-tsan) # ConcurrentQueue uses fences.
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
  endif()
endif()
