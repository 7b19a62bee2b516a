if(NOT GPUARRAY_TEST_SIMULATED)
  return()
endif()

add_library(simulated_cuda STATIC src/devices.cpp src/launch.cpp src/memory.cpp src/streams.cpp)
target_compile_features(simulated_cuda PUBLIC cxx_std_20)
target_compile_options(simulated_cuda PRIVATE -O2)
target_include_directories(simulated_cuda PUBLIC
  include ${PROJECT_SOURCE_DIR}/include ${gpuarray_generated_folder})
target_include_directories(simulated_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(simulated_cuda PUBLIC sanitizers Threads::Threads ${CMAKE_DL_LIBS})

# Takes the place of gpuarray::compiled, which would bring the real CUDA runtime.
add_library(simulated_gpuarray STATIC)
_gpuarray_add_definitions(simulated_gpuarray)
target_link_libraries(simulated_gpuarray PUBLIC simulated_cuda)

# Also makes the host compiler take the place of nvcc.
add_library(simulator INTERFACE)
target_compile_definitions(simulator INTERFACE __CUDACC__)
target_compile_options(simulator
  INTERFACE "SHELL:-include cuda_runtime.h" -Wno-unknown-pragmas)  # Catch2 addresses nvcc
target_link_libraries(simulator INTERFACE simulated_gpuarray)

# For code that is compiled at run time.
add_library(simulated_driver SHARED src/driver.cpp)
set_target_properties(simulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY driver)
add_library(simulated_nvrtc MODULE src/nvrtc.cpp)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
string(JOIN " " host_command '${CMAKE_CXX_COMPILER}' -std=c++20 -shared -fPIC -fsanitize=address
  -D__CUDACC__ -DGPUARRAY_DETAIL_SANITIZED_TEST -I'${CMAKE_CURRENT_SOURCE_DIR}/include' -isystem '${cuda_headers}'
  -include cuda_runtime.h)
target_compile_definitions(simulated_nvrtc PRIVATE
  REAL_NVRTC="$<TARGET_FILE:CUDA::nvrtc>" HOST_COMMAND="${host_command}")
foreach(library simulated_driver simulated_nvrtc)
  target_compile_features(${library} PRIVATE cxx_std_20)
  target_link_libraries(${library} PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
endforeach()

gpuarray_add_simulated_test(simulator simulator_test.cpp)
gpuarray_run_on_cards(simulator)

# Each of these commits one fault, and passes only if the simulator stops it with this message.
foreach(fault
    "a barrier on two paths:does not reach the barrier"
    "a lane that skips a shuffle:skips a shuffle"
    "a write past shared memory:use-after-poison"
    "a write past device memory:heap-buffer-overflow"
    "a write to freed memory:heap-use-after-free"
    "a misaligned vector access:misaligned address"
    "a host read of device memory:use-after-poison")
  string(REPLACE ":" ";" fault "${fault}")
  list(POP_FRONT fault case message)
  string(REPLACE " " "_" test "simulator.stops_${case}")
  add_test(NAME ${test} COMMAND simulator_simulated "${case}")
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${message}" LABELS simulated)
endforeach()
