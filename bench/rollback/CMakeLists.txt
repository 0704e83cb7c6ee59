hitchless_program(hitchless_rollback_bench main.cpp)
if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_rollback COMMAND hitchless_rollback_bench --quick)
endif()
