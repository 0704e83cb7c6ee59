# A program NAME_fuzzer for each NAME_fuzzer.cpp, and `fuzz_seeds FOLDER`, which writes their first
# inputs to FOLDER/NAME.
include_directories(.. ../../core/src ../../io/src ../../scene/src)
link_libraries($<TARGET_NAME_IF_EXISTS:hitchless_json>)

# Enough to guide a fuzzer, and cheap enough for the tests to share the library. The preset `fuzz`
# traces comparisons too.
set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table)
foreach(layer core io scene json)
  if(TARGET hitchless_${layer})
    target_compile_options(hitchless_${layer} PRIVATE ${coverage})
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  hitchless_program(${name} ${source})
  target_compile_options(${name} PRIVATE ${coverage})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

hitchless_program(fuzz_seeds seeds.cpp)
target_compile_definitions(fuzz_seeds PRIVATE HITCHLESS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
