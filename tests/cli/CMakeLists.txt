find_package(Python3 COMPONENTS Interpreter QUIET)
if(TARGET hitchless_cli AND Python3_FOUND AND UNIX)
  hitchless_program(write_world write_world.cpp)
  hitchless_program(write_chunks write_chunks.cpp)
  hitchless_program(write_sample write_sample.cpp)
  set(environment HITCHLESS=$<TARGET_FILE:hitchless_cli> WRITE_WORLD=$<TARGET_FILE:write_world>
    WRITE_CHUNKS=$<TARGET_FILE:write_chunks> WRITE_SAMPLE=$<TARGET_FILE:write_sample>
    HAS_ZSTD=$<BOOL:${HITCHLESS_HAS_ZSTD}> HAS_SODIUM=$<BOOL:${HITCHLESS_HAS_SODIUM}>
    SANITIZERS=${HITCHLESS_SANITIZE})
  hitchless_glob(scripts *_test.py)
  foreach(script IN LISTS scripts)
    add_test(NAME cli.${script} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    set_tests_properties(cli.${script} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
  endforeach()
else()
  hitchless_skipped_test(command_tests "they need the command, Python 3 and POSIX")
endif()
