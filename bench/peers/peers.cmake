# Adds each installed peer to hitchless_bench.

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
target_include_directories(hitchless_bench SYSTEM PRIVATE ${generated})

# Each is compiled alone, as clang-tidy would not find peers/.clang-tidy from a unity batch.
file(GLOB peers CONFIGURE_DEPENDS peers/*.cpp)
set_source_files_properties(${peers} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(skip_peer name)
  message(STATUS "Hitchless: skipping the benchmark peer ${name}: it is not installed")
  if(HITCHLESS_BUILD_TESTS)
    hitchless_skipped_test(bench_${name} "it is not installed")
  endif()
endfunction()

if(UNIX AND TARGET hitchless::zstd)
  target_sources(hitchless_bench PRIVATE peers/plain_pipeline.cpp)
  target_link_libraries(hitchless_bench PRIVATE hitchless::zstd)
else()
  skip_peer(plain_pipeline)
endif()

find_package(FlatBuffers QUIET NAMES FlatBuffers Flatbuffers flatbuffers)
if(TARGET flatbuffers::flatbuffers AND TARGET flatbuffers::flatc)
  add_custom_command(OUTPUT ${generated}/workloads_generated.h
    COMMAND flatbuffers::flatc --cpp -o ${generated} ${CMAKE_CURRENT_LIST_DIR}/workloads.fbs
    DEPENDS peers/workloads.fbs VERBATIM)
  target_sources(hitchless_bench PRIVATE peers/flatbuffers.cpp ${generated}/workloads_generated.h)
  target_link_libraries(hitchless_bench PRIVATE flatbuffers::flatbuffers)
else()
  skip_peer(flatbuffers)
endif()

# Linked statically, as the other peers are: calls into a shared library would slow it down.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf QUIET)
if(TARGET protobuf::libprotobuf-lite AND TARGET protobuf::protoc)
  add_custom_command(OUTPUT ${generated}/workloads.pb.cc ${generated}/workloads.pb.h
    COMMAND protobuf::protoc --cpp_out=${generated} -I${CMAKE_CURRENT_LIST_DIR} workloads.proto
    DEPENDS peers/workloads.proto VERBATIM)
  set_source_files_properties(${generated}/workloads.pb.cc PROPERTIES COMPILE_OPTIONS -w)
  target_sources(hitchless_bench PRIVATE peers/protobuf.cpp ${generated}/workloads.pb.cc
    ${generated}/workloads.pb.h)
  target_link_libraries(hitchless_bench PRIVATE protobuf::libprotobuf-lite)
else()
  skip_peer(protobuf)
endif()

# By its header, because its package file makes Boost mandatory.
find_path(HITCHLESS_MSGPACK_HEADERS msgpack.hpp)
if(HITCHLESS_MSGPACK_HEADERS)
  target_sources(hitchless_bench PRIVATE peers/msgpack.cpp)
  target_include_directories(hitchless_bench SYSTEM PRIVATE ${HITCHLESS_MSGPACK_HEADERS})
  set_source_files_properties(peers/msgpack.cpp PROPERTIES COMPILE_DEFINITIONS MSGPACK_NO_BOOST)
else()
  skip_peer(msgpack)
endif()

find_package(cereal QUIET)
if(TARGET cereal::cereal)
  target_sources(hitchless_bench PRIVATE peers/cereal.cpp)
  target_link_libraries(hitchless_bench PRIVATE cereal::cereal)
else()
  skip_peer(cereal)
endif()

find_package(RapidJSON QUIET)
if(RapidJSON_FOUND)
  target_sources(hitchless_bench PRIVATE peers/rapidjson.cpp)
  target_include_directories(hitchless_bench SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIRS})
  # RapidJSON 1.1.0 has an ill-formed member that is never instantiated.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
    set_source_files_properties(peers/rapidjson.cpp PROPERTIES
      COMPILE_OPTIONS "-fdelayed-template-parsing;-w")
  endif()
else()
  skip_peer(rapidjson)
endif()

# The generated headers alone, for clang-tidy.
get_target_property(generated_headers hitchless_bench SOURCES)
list(FILTER generated_headers INCLUDE REGEX "\\.h$")
add_custom_target(bench_generated DEPENDS ${generated_headers})
