if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT TARGET hitchless_cli)
  return() # It runs the command, and asks Linux for each process's memory.
endif()

hitchless_program(hitchless_editing main.cpp)
if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_editing COMMAND hitchless_editing $<TARGET_FILE:hitchless_cli> 100 1)
endif()
