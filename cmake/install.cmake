# `cmake --install`, the package that find_package(hitchless) reads, and the CPack archive.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hitchless)
install(TARGETS hitchless EXPORT hitchless-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hitchless-targets NAMESPACE hitchless:: DESTINATION ${package_folder})
foreach(folder IN LISTS hitchless_include_folders)
  install(DIRECTORY ${folder}/ TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
endforeach()
install(FILES LICENSE TYPE DOC)

configure_file(${CMAKE_CURRENT_LIST_DIR}/hitchless-config.cmake.in package/hitchless-config.cmake
  @ONLY)
write_basic_package_version_file(package/hitchless-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/hitchless-config.cmake
  ${PROJECT_BINARY_DIR}/package/hitchless-config-version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/find_library.cmake ${CMAKE_CURRENT_LIST_DIR}/wasm_stack.cmake
  DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
    hitchless-${PROJECT_VERSION}-${HITCHLESS_BACKEND}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
