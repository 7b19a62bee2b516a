gpuarray_add_joined_test(reductions fusion_test.cu property_test.cu semantics_test.cu)
gpuarray_run_on_cards(reductions)
# The references use long double, on the host only.
target_compile_options(reductions PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--diag-suppress=20208>)
