hitchless_glob(sources *.cpp)
hitchless_program(golden ${sources})
target_link_options(golden PRIVATE ${hitchless_node_options})

foreach(format 1 2)
  add_test(NAME golden_format_${format} COMMAND golden check-all
    ${CMAKE_CURRENT_SOURCE_DIR}/format-${format})
endforeach()
