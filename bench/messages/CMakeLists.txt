hitchless_program(hitchless_messages main.cpp)
if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_messages COMMAND hitchless_messages --quick)
endif()
