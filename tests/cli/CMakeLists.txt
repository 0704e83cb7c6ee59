find_package(Python3 COMPONENTS Interpreter QUIET)
if(TARGET hitchless_cli AND Python3_FOUND AND UNIX)
  hitchless_program(write_world write_world.cpp)
  add_test(NAME command_tests COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py)
  set(environment HITCHLESS=$<TARGET_FILE:hitchless_cli> WRITE_WORLD=$<TARGET_FILE:write_world>
    HAS_ZSTD=$<BOOL:${HITCHLESS_HAS_ZSTD}> HAS_SODIUM=$<BOOL:${HITCHLESS_HAS_SODIUM}>
    SANITIZERS=${HITCHLESS_SANITIZE})
  set_tests_properties(command_tests PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
else()
  hitchless_skipped_test(command_tests "they need the command, Python 3 and POSIX")
endif()
