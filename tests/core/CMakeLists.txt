gpuarray_add_host_test(core
  bessel_test.cpp division_test.cpp layout_test.cpp overlap_test.cpp plan_test.cpp schedule_test.cpp
  spare_blocks_test.cpp thread_pool_test.cpp tiled_schedule_test.cpp)
