hitchless_program(hitchless_voxels main.cpp)
target_include_directories(hitchless_voxels PRIVATE ..)

if(HITCHLESS_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME voxels_continue COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:hitchless_voxels>
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/saves -P ${PROJECT_SOURCE_DIR}/tests/io/voxels.cmake)
endif()
