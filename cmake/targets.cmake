# Helpers for the project's own CMakeLists.txt files.
#
#   hitchless_program(NAME SOURCE...)   A program in <build>/bin that links Hitchless, has the
#                                       project's warnings and includes from its own folder and
#                                       from workload/.
#   hitchless_test(NAME SOURCE... [ENVIRONMENT NAME=VALUE])
#                                       Such a program with GoogleTest, tests/support and the
#                                       library's private include paths. Its ctest entries start
#                                       with NAME. HITCHLESS_SOURCE_DIR is the repository's path.
#   hitchless_skipped_test(NAME REASON) A ctest entry that is reported as skipped, with the reason.
#   hitchless_warnings(TARGET)          The project's warnings, for any other target.
#   hitchless_needs(PACKAGE [ARG...])   find_package; if it fails, says so and leaves out the rest
#                                       of the calling file.
#   hitchless_find_optional(PACKAGE)    Defines the target hitchless_<PACKAGE> if the header-only
#                                       <PACKAGE/PACKAGE.hpp> is installed, as for glm.
#   hitchless_glob(VARIABLE PATTERN...) The matching files, searched recursively, without those in
#                                       a threaded/ folder if the backend is the safe one.
#   hitchless_add_projects(PATTERN [EXCEPT FOLDER...])
#                                       add_subdirectory for each match with a CMakeLists.txt.

# Link options for a WebAssembly program that runs under node, on the real file system. It has just
# the stack that a game gets, whichever Emscripten this is, and stops if it overflows.
if(EMSCRIPTEN)
  set(hitchless_node_options -sNODERAWFS=1 -sWASM_ASYNC_COMPILATION=0 -sEXIT_RUNTIME=1
    -sALLOW_MEMORY_GROWTH=1 -sSTACK_OVERFLOW_CHECK=1)
  if(EMSCRIPTEN_VERSION VERSION_LESS 3.1.27)
    list(APPEND hitchless_node_options -sTOTAL_STACK=${hitchless_wasm_stack_size})
  endif()
endif()

function(hitchless_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8 $<$<BOOL:${HITCHLESS_WERROR}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow
      $<$<BOOL:${HITCHLESS_WERROR}>:-Werror>)
  endif()
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ mistakes the source files of a unity batch for headers.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
    if(hitchless_IS_TOP_LEVEL)
      # It spends a tenth of a batch's time collecting garbage, unless it may keep 1 GiB of it.
      target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1048576)
    endif()
  endif()
endfunction()

function(hitchless_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
    ${hitchless_SOURCE_DIR}/workload)
  target_link_libraries(${name} PRIVATE hitchless::hitchless)
  if(ARGC EQUAL 2)
    # A batch of one would only hide the source from ccache, behind its absolute path.
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  endif()
  hitchless_warnings(${name})
endfunction()

function(hitchless_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ENVIRONMENT "")
  hitchless_program(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE hitchless_test_support)
  if(CMAKE_CROSSCOMPILING OR HITCHLESS_SANITIZE)
    # A process for each test would take longer to start than the test to run.
    set(shards 2)
    math(EXPR last "${shards} - 1")
    foreach(shard RANGE ${last})
      add_test(NAME ${name}.shard_${shard} COMMAND ${name} --gtest_brief=1)
      set_property(TEST ${name}.shard_${shard} PROPERTY TIMEOUT 900)
      set_property(TEST ${name}.shard_${shard} PROPERTY ENVIRONMENT ${arg_ENVIRONMENT}
        GTEST_TOTAL_SHARDS=${shards} GTEST_SHARD_INDEX=${shard})
    endforeach()
  else()
    list(TRANSFORM arg_ENVIRONMENT PREPEND "ENVIRONMENT;")
    gtest_discover_tests(${name} TEST_PREFIX ${name}. NO_PRETTY_TYPES NO_PRETTY_VALUES
      DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300 ${arg_ENVIRONMENT})
  endif()
endfunction()

function(hitchless_skipped_test name reason)
  # The reason is in the name because ctest's summary prints nothing else.
  add_test(NAME "${name}: ${reason}" COMMAND ${CMAKE_COMMAND} -E echo skipped)
  set_tests_properties("${name}: ${reason}" PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

macro(hitchless_needs package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "Hitchless: skipping ${CMAKE_CURRENT_LIST_DIR}: ${package} is not installed")
    return()
  endif()
endmacro()

function(hitchless_find_optional package)
  if(package STREQUAL cereal AND CMAKE_CXX_FLAGS MATCHES "-fno-(exceptions|rtti)")
    return() # cereal itself needs both.
  endif()
  string(TOUPPER HITCHLESS_${package}_INCLUDE_DIR folder)
  find_path(${folder} ${package}/${package}.hpp)
  if(${folder} AND NOT TARGET hitchless_${package})
    add_library(hitchless_${package} INTERFACE)
    target_include_directories(hitchless_${package} SYSTEM INTERFACE ${${folder}})
  endif()
endfunction()

function(hitchless_glob variable)
  file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  if(HITCHLESS_BACKEND_SAFE)
    list(FILTER files EXCLUDE REGEX "(^|/)threaded/")
  endif()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

function(hitchless_add_projects pattern)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  file(GLOB lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${pattern}/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    if(NOT folder IN_LIST arg_EXCEPT)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()
