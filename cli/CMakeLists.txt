# The hitchless command.
if(NOT TARGET hitchless_json)
  return()
endif()
hitchless_needs(CLI11 2)
hitchless_glob(command_sources src/*.cpp)
hitchless_program(hitchless_cli ${command_sources})
set_target_properties(hitchless_cli PROPERTIES OUTPUT_NAME hitchless
  UNITY_BUILD "${CMAKE_UNITY_BUILD}" UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(src/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(hitchless_cli PRIVATE hitchless::json CLI11::CLI11)
if(HITCHLESS_INSTALL)
  install(TARGETS hitchless_cli)
endif()
