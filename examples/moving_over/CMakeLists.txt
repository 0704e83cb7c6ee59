hitchless_find_optional(cereal)
if(NOT TARGET hitchless_cereal OR CMAKE_CROSSCOMPILING)
  if(HITCHLESS_BUILD_TESTS)
    hitchless_skipped_test(moving_over "it needs cereal, and a native build")
  endif()
  return()
endif()

# One game at three steps.
hitchless_program(moving_over_cereal with_cereal.cpp)
hitchless_program(moving_over_bridged with_hitchless.cpp)
hitchless_program(moving_over_described with_hitchless.cpp)
target_compile_definitions(moving_over_described PRIVATE GAME_HAS_DESCRIPTIONS)

set(programs "")
foreach(step cereal bridged described)
  target_link_libraries(moving_over_${step} PRIVATE hitchless_cereal)
  list(APPEND programs -D${step}=$<TARGET_FILE:moving_over_${step}>)
endforeach()

if(HITCHLESS_BUILD_TESTS)
  add_test(NAME moving_over COMMAND ${CMAKE_COMMAND} ${programs}
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/player -P ${PROJECT_SOURCE_DIR}/tests/io/moving_over.cmake)
endif()
