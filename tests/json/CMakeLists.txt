if(TARGET hitchless_json)
  hitchless_glob(sources *_test.cpp)
  hitchless_test(json_tests ${sources} ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(json_tests PRIVATE hitchless::json)

  # A decimal-comma locale, as few machines have one installed.
  find_program(HITCHLESS_LOCALEDEF localedef)
  if(HITCHLESS_LOCALEDEF AND EXISTS /usr/share/i18n/locales/de_DE)
    add_custom_command(OUTPUT de_DE/LC_NUMERIC
      COMMAND ${HITCHLESS_LOCALEDEF} -i de_DE -f ISO-8859-1 ./de_DE)
    target_sources(json_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/de_DE/LC_NUMERIC)
  endif()
else()
  hitchless_skipped_test(json_tests "RapidJSON is not installed")
endif()
