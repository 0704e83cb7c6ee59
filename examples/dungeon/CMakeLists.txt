hitchless_program(hitchless_dungeon main.cpp)
target_include_directories(hitchless_dungeon PRIVATE ..)

if(HITCHLESS_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME dungeon_continues COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:hitchless_dungeon>
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/saves -P ${PROJECT_SOURCE_DIR}/tests/scene/dungeon.cmake)
endif()
