# A program NAME_fuzzer for each NAME_fuzzer.cpp, and `fuzz_seeds FOLDER`, which writes their first
# inputs to FOLDER/NAME. The preset `fuzz` instruments the library for them.
include_directories(.. ../../core/src ../../io/src ../../scene/src)
link_libraries($<TARGET_NAME_IF_EXISTS:hitchless_json>)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  hitchless_program(${name} ${source})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

hitchless_program(fuzz_seeds seeds.cpp)
target_compile_definitions(fuzz_seeds PRIVATE HITCHLESS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
