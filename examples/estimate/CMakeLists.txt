find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)

add_executable(estimate
  cell.cpp checks.cpp csv_writer.cpp figure.cpp header.cpp held_out.cpp layout.cpp
  main.cpp model.cpp output_file.cpp report.cpp
  table.cpp flags.cpp)
target_include_directories(estimate SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(estimate PRIVATE
  sdkde_support CLI11::CLI11 FastFloat::fast_float fmt::fmt Threads::Threads ${LIBCSV_LIBRARY})
# CLI11 is slow to optimise, and runs once. Its file is listed last, because the linker keeps the
# first copy of an inline function.
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(SDKDE_BUILD_TESTS)
  foreach(topic IN ITEMS chains densities discrete distribution formats questions refusals results)
    add_test(NAME estimate.${topic} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/${topic}.sh
      $<TARGET_FILE:estimate> ${PROJECT_SOURCE_DIR}/examples/data)
  endforeach()
endif()
