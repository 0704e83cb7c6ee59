# Defines hitchless_test_support: GoogleTest with its main, and tests/support.

include(GoogleTest)

set(HITCHLESS_GOOGLETEST_SOURCE_DIR "" CACHE PATH "Compile GoogleTest from this source tree")

add_library(hitchless_test_support INTERFACE)
hitchless_glob(support_sources tests/support/*.cpp)
list(TRANSFORM support_sources PREPEND ${PROJECT_SOURCE_DIR}/)
target_sources(hitchless_test_support INTERFACE ${support_sources})
target_link_libraries(hitchless_test_support INTERFACE hitchless_internals)
target_include_directories(hitchless_test_support INTERFACE core/src io/src scene/src)
target_compile_definitions(hitchless_test_support INTERFACE
  HITCHLESS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

set(googletest_folder ${HITCHLESS_GOOGLETEST_SOURCE_DIR})
if(NOT googletest_folder)
  find_package(GTest CONFIG QUIET)
  if(GTest_FOUND)
    target_link_libraries(hitchless_test_support INTERFACE GTest::gtest_main)
    return()
  endif()
  hitchless_download(googletest https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz
    8ad598c73ad796e0d8280b082cebd82a630d73e73cd3c70057938a6501bba5d7 googletest_folder)
endif()

string(APPEND googletest_folder /googletest)
add_library(hitchless_googletest STATIC ${googletest_folder}/src/gtest-all.cc
  ${googletest_folder}/src/gtest_main.cc)
set_target_properties(hitchless_googletest PROPERTIES UNITY_BUILD OFF)
target_compile_features(hitchless_googletest PUBLIC cxx_std_20)
target_include_directories(hitchless_googletest SYSTEM PUBLIC ${googletest_folder}/include
  PRIVATE ${googletest_folder})
if(EMSCRIPTEN)
  target_compile_definitions(hitchless_googletest PUBLIC GTEST_HAS_PTHREAD=0 GTEST_HAS_CLONE=0)
  target_link_options(hitchless_googletest INTERFACE ${hitchless_node_options}
    --pre-js=${PROJECT_SOURCE_DIR}/tests/support/gtest_environment.js)
endif()
target_link_libraries(hitchless_test_support INTERFACE hitchless_googletest)
