# The hitchless command.
if(NOT TARGET hitchless_json)
  return()
endif()
hitchless_needs(CLI11 2)
hitchless_glob(command_sources src/*.cpp)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page_files.inc)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DOUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake page/report.html page/report.css page/report.js
  VERBATIM)
hitchless_program(hitchless_cli ${command_sources} ${page})
target_include_directories(hitchless_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(hitchless_cli PROPERTIES OUTPUT_NAME hitchless)
target_link_libraries(hitchless_cli PRIVATE hitchless::json CLI11::CLI11)
if(HITCHLESS_INSTALL)
  install(TARGETS hitchless_cli)
endif()
