hitchless_glob(sources *_test.cpp)
hitchless_test(meter_tests ${sources})
target_link_libraries(meter_tests PRIVATE hitchless::meter)
