# gpuarray::compiled is gpuarray::gpuarray with the code that is not a template built once, in the
# consumer's own tree and with its flags. Nothing is built unless a target links it.

# Adds the sources to `target`, and has whatever links it use their definitions.
function(_gpuarray_add_definitions target)
  set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiled")
  target_sources(${target} PRIVATE "${folder}/definitions.cpp" "${folder}/environment.cpp")
  target_compile_definitions(${target} PUBLIC GPUARRAY_COMPILED)
endfunction()

function(_gpuarray_add_compiled)
  if(TARGET gpuarray::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  add_library(gpuarray_compiled STATIC EXCLUDE_FROM_ALL)
  _gpuarray_add_definitions(gpuarray_compiled)
  target_link_libraries(gpuarray_compiled PUBLIC gpuarray::gpuarray PRIVATE gpuarray::exact_math)
  set_target_properties(gpuarray_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  # In such code, g++ would not inline one of the library's functions into another.
  target_compile_options(gpuarray_compiled PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

  # Imported, so that a consumer can export a library that links it.
  add_library(gpuarray::compiled INTERFACE IMPORTED GLOBAL)
  target_link_libraries(gpuarray::compiled INTERFACE gpuarray_compiled)
  # nvcc has no precompiled headers.
  target_precompile_headers(gpuarray::compiled INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:<gpuarray/gpuarray.hpp$<ANGLE-R>>")
endfunction()
