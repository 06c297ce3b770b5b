cmake_minimum_required(VERSION 3.21)
project(sdkde_python LANGUAGES CXX)

option(SDKDE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The library is tuned and measured at -O2.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP COMPONENTS CXX)
add_subdirectory(../.. sdkde EXCLUDE_FROM_ALL)

# The library's heavy functions, compiled once for the module and the benchmark.
add_library(sdkde_compiled STATIC)
sdkde_compile_once(sdkde_compiled)
target_link_libraries(sdkde_compiled PUBLIC sdkde::sdkde $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
if(NOT MSVC)
  target_compile_options(sdkde_compiled PUBLIC
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${SDKDE_WERROR}>:-Werror>)
endif()

# One unit, so that Eigen, nanobind and the library's headers are read once.
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN sdkde ${sources})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(_core PRIVATE sdkde_compiled)
nanobind_add_stub(core_stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core>
  DEPENDS _core)

add_executable(native_benchmark EXCLUDE_FROM_ALL benchmark/native.cpp)
target_link_libraries(native_benchmark PRIVATE sdkde_compiled)

install(TARGETS _core LIBRARY DESTINATION sdkde)
install(FILES ${PROJECT_BINARY_DIR}/_core.pyi DESTINATION sdkde)
if(SKBUILD)
  install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()
