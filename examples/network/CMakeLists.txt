if(NOT UNIX OR EMSCRIPTEN)
  message(STATUS "Hitchless: skipping the network example: it uses POSIX sockets")
  return()
endif()

hitchless_program(network_server server.cpp)
hitchless_program(network_client client.cpp)

if(HITCHLESS_BUILD_TESTS)
  add_test(NAME network_example COMMAND sh ${PROJECT_SOURCE_DIR}/tests/network/late_joiner.sh
    $<TARGET_FILE:network_server> $<TARGET_FILE:network_client>)
  set_tests_properties(network_example PROPERTIES TIMEOUT 120)
endif()
