include_directories(. ${PROJECT_SOURCE_DIR}/workload)

# Programs that do without Google Benchmark, each in a folder with its own CMakeLists.txt.
hitchless_add_projects(*)

hitchless_needs(benchmark)

add_library(hitchless_bench_harness OBJECT harness/main.cpp harness/stopwatch.cpp)
target_compile_features(hitchless_bench_harness PUBLIC cxx_std_20)
target_link_libraries(hitchless_bench_harness PUBLIC benchmark::benchmark)
hitchless_warnings(hitchless_bench_harness)

hitchless_glob(contenders contenders/*.cpp)
hitchless_program(hitchless_bench ${contenders})
target_link_libraries(hitchless_bench PRIVATE hitchless_bench_harness)

option(HITCHLESS_BENCH_PEERS "Compare with the other serializers that are installed" ON)
if(HITCHLESS_BENCH_PEERS)
  include(peers/peers.cmake)
endif()

if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_round_trips COMMAND hitchless_bench --quick)

  hitchless_program(hitchless_bench_lossy harness/lossy_contender.cpp)
  target_link_libraries(hitchless_bench_lossy PRIVATE hitchless_bench_harness)
  add_test(NAME bench_catches_a_lossy_contender COMMAND hitchless_bench_lossy --quick)
  set_tests_properties(bench_catches_a_lossy_contender PROPERTIES
    PASS_REGULAR_EXPRESSION "error: trees/capture/lossy/.*differs from what was saved")

  find_package(Python3 3.9 QUIET)
  if(Python3_FOUND)
    add_test(NAME bench_table COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run
      --quick --program $<TARGET_FILE:hitchless_bench> reference/capture/memcpy/cold)
    set_tests_properties(bench_table PROPERTIES
      PASS_REGULAR_EXPRESSION "\\| positional \\| 1[12][0-9]\\.[0-9] \\| [0-9.]+ \\| 1\\.00 \\|")
  else()
    hitchless_skipped_test(bench_table "Python 3 is not installed")
  endif()
endif()
