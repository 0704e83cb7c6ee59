if(HITCHLESS_BACKEND_SAFE)
  return() # It measures the writer thread.
endif()

hitchless_program(hitchless_busy main.cpp)
if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_busy COMMAND hitchless_busy --quick)
endif()
