hitchless_program(hitchless_tables main.cpp)
if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_tables COMMAND hitchless_tables --quick)
endif()
