hitchless_glob(sources *.cpp)
hitchless_program(golden ${sources})
target_link_options(golden PRIVATE ${hitchless_node_options})

add_test(NAME golden_format_1 COMMAND golden check-all ${CMAKE_CURRENT_SOURCE_DIR}/format-1)
