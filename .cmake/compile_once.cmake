# sdkde_compile_once(TARGET): compiles the library's heavy functions into TARGET, with its flags.
# Its other files, and the targets that link it, then only declare them.
function(sdkde_compile_once target)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_sdkde.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <sdkde/instantiate.hpp>\n")
  target_sources(${target} PRIVATE ${source})
  target_compile_definitions(${target} PUBLIC SDKDE_SEPARATE_COMPILATION)
endfunction()
