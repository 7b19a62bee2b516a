set(root ${PROJECT_SOURCE_DIR}/include/gpuarray)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.hpp)
foreach(component IN LISTS gpuarray_absent_components)
  list(FILTER headers EXCLUDE REGEX "^${component}[./]")
endforeach()

set(check_layers ${CMAKE_CURRENT_SOURCE_DIR}/check-layers.cmake)
add_test(NAME headers.layers COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${check_layers})

# The check has to refuse a tree whose one header breaks a rule.
function(expect_refusal name header included message)
  set(tree ${CMAKE_CURRENT_BINARY_DIR}/layers/${name})
  file(CONFIGURE OUTPUT ${tree}/${header} CONTENT "#include ${included}\n")
  add_test(NAME headers.layers.${name} COMMAND ${CMAKE_COMMAND} -DROOT=${tree} -P ${check_layers})
  set_tests_properties(headers.layers.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}")
endfunction()
expect_refusal(upward core/a.hpp <gpuarray/runtime/b.hpp> "a higher layer")
expect_refusal(sideways eval/cpu.hpp <gpuarray/eval/cuda.hpp> "another backend")
expect_refusal(standard kernel/a.hpp <vector> "NVRTC lacks")
expect_refusal(cuda version/a.hpp <cuda_runtime_api.h> "a CUDA header")
expect_refusal(thrust expr/a.hpp <thrust/sort.h> "only opt-in headers")

gpuarray_add_catch_program(nvrtc_test nvrtc_test.cpp)
target_compile_features(nvrtc_test PRIVATE cxx_std_20)
target_compile_definitions(nvrtc_test PRIVATE INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include")
# The target CUDA::nvrtc would bring in the driver, which a machine with no GPU lacks.
target_link_libraries(nvrtc_test PRIVATE CUDA::toolkit ${CUDA_nvrtc_LIBRARY})
add_test(NAME headers.nvrtc COMMAND nvrtc_test)

if(GPUARRAY_TEST_THOROUGH)
  include(each-alone.cmake)
endif()
