cmake_minimum_required(VERSION 3.21)
project(sdkde VERSION 0.3.0 DESCRIPTION "Score-debiased kernel density estimation" LANGUAGES CXX)

option(SDKDE_BUILD_TESTS "Build the tests" OFF)
option(SDKDE_BUILD_EXAMPLES "Build the examples" OFF)
option(SDKDE_BUILD_BENCHMARKS "Build the benchmarks" OFF)

# Unversioned, because Eigen 5 rejects a request for 3.4.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "sdkde needs Eigen 3.4 or later, found ${Eigen3_VERSION}")
  endif()
endif()

include(GNUInstallDirs)
add_library(sdkde INTERFACE)
add_library(sdkde::sdkde ALIAS sdkde)
target_compile_features(sdkde INTERFACE cxx_std_20)
target_link_libraries(sdkde INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
target_include_directories(sdkde INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(.cmake/compile_once.cmake)
include(.cmake/install.cmake)

if(SDKDE_BUILD_TESTS OR SDKDE_BUILD_EXAMPLES OR SDKDE_BUILD_BENCHMARKS)
  include(.cmake/development.cmake)
  add_subdirectory(examples/support)
endif()
if(SDKDE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(SDKDE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SDKDE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
