hitchless_program(hitchless_compare main.cpp)
if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_compare COMMAND hitchless_compare --quick)
endif()
