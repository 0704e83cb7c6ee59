# An outside project. It takes Hitchless from FROM_GIT, from FROM_FOLDER, or else as installed.
cmake_minimum_required(VERSION 3.21)
project(first_save LANGUAGES CXX)

if(OWN_ZSTD)
  # A game that has its own zstd target before it adds Hitchless.
  add_library(games_zstd INTERFACE)
  target_link_libraries(games_zstd INTERFACE -l:libzstd.a)
  add_library(zstd::libzstd_static ALIAS games_zstd)
endif()

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(hitchless GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(hitchless)
elseif(FROM_FOLDER)
  add_subdirectory(${FROM_FOLDER} _deps/hitchless-build)
else()
  find_package(hitchless 1.0 REQUIRED)
endif()

add_executable(first_save first_save.cpp)
set_target_properties(first_save PROPERTIES UNITY_BUILD OFF)
target_link_libraries(first_save PRIVATE hitchless::hitchless)
if(NOT TARGET hitchless::meter)
  message(FATAL_ERROR "hitchless::meter is missing")
endif()

if(FROM_GIT OR FROM_FOLDER)
  get_directory_property(extras DIRECTORY ${hitchless_SOURCE_DIR} SUBDIRECTORIES)
  list(REMOVE_ITEM extras ${hitchless_SOURCE_DIR}/meter) # It is built only if the game links it.
  if(extras OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "Embedding Hitchless added '${extras}' or set the build type")
  endif()
endif()

if(EMSCRIPTEN)
  add_executable(deep_tree deep_tree.cpp)
  target_link_libraries(deep_tree PRIVATE hitchless::hitchless)
  target_link_options(deep_tree PRIVATE -sSTACK_OVERFLOW_CHECK=2 ${OWN_LINK_OPTIONS})
endif()
