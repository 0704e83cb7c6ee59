hitchless_needs(CLI11)

hitchless_glob(sources *.cpp)
hitchless_program(hitchless_hitch ${sources})
target_link_libraries(hitchless_hitch PRIVATE hitchless::meter CLI11::CLI11)
target_include_directories(hitchless_hitch PRIVATE ..)
if(HITCHLESS_INSTALL)
  install(TARGETS hitchless_hitch)
endif()

if(HITCHLESS_BUILD_TESTS)
  find_package(Python3 3.9 QUIET)
  if(Python3_FOUND)
    set(modes oneshot,budgeted,sync,safe)
    if(HITCHLESS_BACKEND STREQUAL fast)
      string(APPEND modes ,parallel)
    endif()
    add_test(NAME hitch_meter COMMAND Python3::Interpreter
      ${CMAKE_CURRENT_SOURCE_DIR}/hitch_test.py $<TARGET_FILE:hitchless_hitch> ${modes}
      $<BOOL:${HITCHLESS_HAS_SODIUM}>)
  else()
    hitchless_skipped_test(hitch_meter "Python 3 is not installed")
  endif()
endif()
