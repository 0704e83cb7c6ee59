include_directories(.)

if(CMAKE_BUILD_TYPE STREQUAL Debug AND CMAKE_CROSSCOMPILING_EMULATOR MATCHES "qemu|node")
  # Optimising the library takes less time than emulating it unoptimised.
  foreach(layer core io scene)
    target_compile_options(hitchless_${layer} PRIVATE -O1)
  endforeach()
endif()

set(HITCHLESS_TESTS_LEFT_OUT "" CACHE STRING "Test files whose path in tests/ matches are not built")
if(HITCHLESS_TESTS_LEFT_OUT)
  hitchless_skipped_test("${HITCHLESS_TESTS_LEFT_OUT}" "slow to compile, and other builds cover them")
endif()
set(HITCHLESS_TESTS_ONLY "" CACHE STRING "Only test files whose path in tests/ matches are built")

# One program per layer of the library. <area>/optional/<package>_test.cpp is part of it where that
# header-only package is installed.
foreach(area core io scene)
  hitchless_glob(sources ${area}/*_test.cpp)
  if(HITCHLESS_TESTS_LEFT_OUT)
    list(FILTER sources EXCLUDE REGEX "${HITCHLESS_TESTS_LEFT_OUT}")
  endif()
  list(FILTER sources INCLUDE REGEX "${HITCHLESS_TESTS_ONLY}.*")
  set(optional_sources ${sources})
  list(FILTER sources EXCLUDE REGEX /optional/)
  list(FILTER optional_sources INCLUDE REGEX /optional/)
  if(NOT sources)
    continue()
  endif()
  hitchless_test(${area}_tests ${sources})

  foreach(source IN LISTS optional_sources)
    string(REGEX REPLACE ".*/([a-z]+)[^/]*_test.cpp" "\\1" package ${source})
    hitchless_find_optional(${package})
    if(TARGET hitchless_${package})
      target_sources(${area}_tests PRIVATE ${source})
      target_link_libraries(${area}_tests PRIVATE hitchless_${package})
    else()
      hitchless_skipped_test(${source} "${package} is not installed")
    endif()
  endforeach()
endforeach()

# Each generated pair takes most of a second to compile, so only g++'s native build has them all.
if(TARGET core_tests
   AND (CMAKE_CROSSCOMPILING OR HITCHLESS_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU))
  target_compile_definitions(core_tests PRIVATE HITCHLESS_FEWER_TYPE_PAIRS)
endif()

if(MINGW AND TARGET core_tests)
  # As one object, its section names could pass the 10 MB that the assembler can index.
  set_target_properties(core_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
endif()

hitchless_add_projects(api)
if(NOT CMAKE_CROSSCOMPILING)
  hitchless_add_projects(meter)
endif()
hitchless_add_projects(golden)
if(EMSCRIPTEN)
  hitchless_add_projects(browser)
  hitchless_program(deep_tree package/deep_tree.cpp)
  # Unoptimised frames are so large that they exhaust node's own stack, which no flag of ours sets.
  target_compile_options(deep_tree PRIVATE $<$<CONFIG:Debug>:-O1>)
  target_link_options(deep_tree PRIVATE ${hitchless_node_options} -sSTACK_OVERFLOW_CHECK=2)
  add_test(NAME deep_tree COMMAND deep_tree)
endif()
if(HITCHLESS_BUILD_CLI)
  hitchless_add_projects(json)
  hitchless_add_projects(cli)
  hitchless_add_projects(network)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/compile_checks.cmake)
