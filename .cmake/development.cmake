# What the project's own programs are built with. They link `sdkde_development`.
option(SDKDE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20 CACHE STRING "The C++ standard")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
enable_testing()

add_library(sdkde_settings INTERFACE)
target_link_libraries(sdkde_settings INTERFACE sdkde::sdkde)
target_compile_definitions(sdkde_settings INTERFACE
  SDKDE_DATA_DIR="${PROJECT_SOURCE_DIR}/examples/data")
if(NOT MSVC)
  target_compile_options(sdkde_settings INTERFACE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${SDKDE_WERROR}>:-Werror>)
  if(NOT CMAKE_BUILD_TYPE)  # a plain -O2, as most users build
    set(CMAKE_CXX_FLAGS "-O2 -DNDEBUG ${CMAKE_CXX_FLAGS}")
  endif()
endif()

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(sdkde_settings INTERFACE OpenMP::OpenMP_CXX)
endif()

# The library's heavy functions, compiled once for all the programs.
add_library(sdkde_development STATIC)
sdkde_compile_once(sdkde_development)
target_link_libraries(sdkde_development PUBLIC sdkde_settings)

include(${CMAKE_CURRENT_LIST_DIR}/mpi.cmake)
