include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/sdkde)

write_basic_package_version_file(sdkdeConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS sdkde EXPORT sdkdeTargets)
install(EXPORT sdkdeTargets NAMESPACE sdkde:: DESTINATION ${package_dir})
install(FILES .cmake/sdkdeConfig.cmake .cmake/compile_once.cmake
  ${PROJECT_BINARY_DIR}/sdkdeConfigVersion.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME sdkde-${PROJECT_VERSION})
  include(CPack)
else()
  # CMAKE_INSTALL_DOCDIR may be the parent project's, where its own LICENSE goes.
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/sdkde)
endif()
