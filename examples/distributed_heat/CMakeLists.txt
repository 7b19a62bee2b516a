if(NOT TARGET gpuarray::mpi)
  return()
endif()

gpuarray_example_sources(sources distributed_heat distributed_heat.cu PLAIN)
add_executable(distributed_heat ${sources})
target_link_libraries(distributed_heat PRIVATE gpuarray::compiled gpuarray::mpi)
set_target_properties(distributed_heat PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

if(GPUARRAY_BUILD_TESTS)
  gpuarray_run_with_mpi(example.distributed_heat.cpu cpu 3 distributed_heat)
  gpuarray_run_with_mpi(example.distributed_heat.gpu gpu 3 distributed_heat)
endif()
