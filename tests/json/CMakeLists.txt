if(TARGET hitchless_json)
  hitchless_test(json_tests json_test.cpp json_random_test.cpp)
  target_link_libraries(json_tests PRIVATE hitchless::json)

  # A decimal-comma locale, as few machines have one installed.
  find_program(HITCHLESS_LOCALEDEF localedef)
  if(HITCHLESS_LOCALEDEF AND EXISTS /usr/share/i18n/locales/de_DE)
    add_custom_command(OUTPUT de_DE/LC_NUMERIC
      COMMAND ${HITCHLESS_LOCALEDEF} -i de_DE -f ISO-8859-1 ./de_DE)
    target_sources(json_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/de_DE/LC_NUMERIC)
    set_tests_properties(json_tests PROPERTIES ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
  endif()
else()
  hitchless_skipped_test(json_tests "RapidJSON is not installed")
endif()
