hitchless_program(hitchless_rollback main.cpp)
target_include_directories(hitchless_rollback PRIVATE ..)

if(HITCHLESS_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME rollback_peers COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:hitchless_rollback>
    -P ${PROJECT_SOURCE_DIR}/tests/io/rollback.cmake)
endif()
