# How the library meets other people's builds. These compile things, so they carry a label that
# lets repeated runs under other compilers leave them out.

foreach(way find_package add_subdirectory FetchContent)
  add_test(NAME packaging.${way} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consume ${way})
  list(APPEND tests packaging.${way})
endforeach()

add_test(NAME packaging.headers_alone COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/headers_alone)
add_test(NAME packaging.messages COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/messages)

add_test(NAME packaging.listings COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/listings)

get_target_property(eigen_dir Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set_tests_properties(${tests} packaging.headers_alone packaging.messages packaging.listings
  PROPERTIES
  LABELS packaging
  ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};ROOT=${PROJECT_SOURCE_DIR};EIGEN=${eigen_dir};Eigen3_DIR=${Eigen3_DIR}")
