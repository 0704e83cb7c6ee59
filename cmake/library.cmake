# The library itself: hitchless::hitchless, from one set of objects for each layer. A layer's `src`
# is on its own include path alone, so no other can reach into it.

configure_file(${CMAKE_CURRENT_LIST_DIR}/config.hpp.in include/hitchless/config.hpp)
configure_file(${CMAKE_CURRENT_LIST_DIR}/backend.hpp.in include/hitchless/backend.hpp)
file(GLOB hitchless_include_folders CONFIGURE_DEPENDS include core/include fast/include safe/include
  io/include scene/include)
list(APPEND hitchless_include_folders ${PROJECT_BINARY_DIR}/include)

# Always static, and position independent so that it can go into a game's own shared library.
add_library(hitchless STATIC)
add_library(hitchless::hitchless ALIAS hitchless)
target_compile_features(hitchless PUBLIC cxx_std_20)
foreach(folder IN LISTS hitchless_include_folders)
  target_include_directories(hitchless PUBLIC $<BUILD_INTERFACE:${folder}>)
endforeach()
target_link_libraries(hitchless PRIVATE ${hitchless_libraries})
if(EMSCRIPTEN)
  target_link_libraries(hitchless INTERFACE hitchless::wasm_stack)
endif()
if(TARGET hitchless_zstd)
  target_sources(hitchless PRIVATE $<TARGET_OBJECTS:hitchless_zstd>)
endif()

# hitchless_layer(NAME SOURCE_PATTERN...)
function(hitchless_layer name)
  hitchless_glob(sources ${ARGN})
  add_library(hitchless_${name} OBJECT ${sources})
  set_target_properties(hitchless_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(hitchless_${name} PRIVATE cxx_std_20)
  target_include_directories(hitchless_${name} PRIVATE ${hitchless_include_folders} ${name}/src)
  target_link_libraries(hitchless_${name} PRIVATE hitchless_internals)
  hitchless_warnings(hitchless_${name})
  target_sources(hitchless PRIVATE $<TARGET_OBJECTS:hitchless_${name}>)
endfunction()

hitchless_layer(core core/src/*.cpp)
# Highway's macros and its choice of instruction set must not reach other files.
set_source_files_properties(core/src/blocks/kernels/vector_kernels.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
hitchless_layer(safe safe/src/stream_adapters.cpp)
# The store includes "backend/...", which each backend has its own version of.
hitchless_layer(io io/src/*.cpp ${HITCHLESS_BACKEND}/src/backend/*.cpp)
target_include_directories(hitchless_io PRIVATE ${HITCHLESS_BACKEND}/src)
hitchless_layer(scene scene/src/*.cpp)
