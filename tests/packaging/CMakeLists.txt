# How the library meets other people's builds. Those that compile much of it are labelled slow.
get_target_property(eigen_dir Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)

function(add_packaging_test name label script)
  add_test(NAME packaging.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(packaging.${name} PROPERTIES LABELS ${label} ENVIRONMENT
    "CXX=${CMAKE_CXX_COMPILER};ROOT=${PROJECT_SOURCE_DIR};EIGEN=${eigen_dir};Eigen3_DIR=${Eigen3_DIR}")
endfunction()

add_packaging_test(listings quick listings)
add_packaging_test(add_subdirectory quick consume add_subdirectory)
add_packaging_test(FetchContent slow consume FetchContent)
add_packaging_test(find_package slow consume find_package)
add_packaging_test(messages slow messages)
add_packaging_test(linking slow linking $<TARGET_FILE:sdkde_development> ${OpenMP_CXX_FLAGS})
add_packaging_test(headers_alone slow headers_alone)
set_tests_properties(packaging.headers_alone PROPERTIES COST 100)  # so that it starts first
