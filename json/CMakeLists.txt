# hitchless::json.
find_path(HITCHLESS_RAPIDJSON_INCLUDE_DIR rapidjson/reader.h)
if(NOT HITCHLESS_RAPIDJSON_INCLUDE_DIR)
  message(STATUS "Hitchless: skipping hitchless::json and the command: RapidJSON is not installed")
  return()
endif()

hitchless_glob(json_sources src/*.cpp)
add_library(hitchless_json STATIC ${json_sources})
add_library(hitchless::json ALIAS hitchless_json)
set_target_properties(hitchless_json PROPERTIES EXPORT_NAME json POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(hitchless_json PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(hitchless_json PRIVATE src)
target_include_directories(hitchless_json SYSTEM PRIVATE ${HITCHLESS_RAPIDJSON_INCLUDE_DIR})
target_link_libraries(hitchless_json PUBLIC hitchless::hitchless
  PRIVATE $<BUILD_INTERFACE:hitchless_internals>)
hitchless_warnings(hitchless_json)
if(HITCHLESS_SANITIZE MATCHES undefined)
  # RapidJSON 1.1.0 adds to a null pointer to see that its empty stack must grow.
  target_compile_options(hitchless_json PRIVATE -fno-sanitize=pointer-overflow)
endif()
if(HITCHLESS_INSTALL)
  install(TARGETS hitchless_json EXPORT hitchless-targets)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
