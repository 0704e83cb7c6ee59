if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return() # It counts bytes through /proc.
endif()

hitchless_program(hitchless_worlds main.cpp hitchless.cpp)

# add_database(NAME HEADER LIBRARY): adds NAME.cpp where that database and zstd are installed.
function(add_database name header library)
  find_path(HITCHLESS_${name}_HEADERS ${header})
  find_library(HITCHLESS_${name}_LIBRARY ${library})
  if(HITCHLESS_${name}_HEADERS AND HITCHLESS_${name}_LIBRARY AND TARGET hitchless::zstd)
    target_sources(hitchless_worlds PRIVATE ${name}.cpp)
    target_include_directories(hitchless_worlds SYSTEM PRIVATE ${HITCHLESS_${name}_HEADERS})
    target_link_libraries(hitchless_worlds PRIVATE ${HITCHLESS_${name}_LIBRARY} hitchless::zstd)
  else()
    message(STATUS "Hitchless: skipping the benchmark peer ${name}: it is not installed")
    if(HITCHLESS_BUILD_TESTS)
      hitchless_skipped_test(bench_${name} "it is not installed")
    endif()
  endif()
endfunction()
add_database(sqlite sqlite3.h sqlite3)
add_database(leveldb leveldb/db.h leveldb)

if(HITCHLESS_BUILD_TESTS)
  add_test(NAME bench_worlds COMMAND hitchless_worlds 50 20)
endif()
