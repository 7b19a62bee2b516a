# The functions that add tests. Catch2 cases can carry these tags:
#   [ballast]   delays a stream with more work than racecheck has the memory to follow
#   [cards]     depends on the card's properties, so it is simulated on each: see gpuarray_run_on_cards
#   [gpu]       not run on the CPU device
#   [hardware]  run only on a real GPU
#   [large]     needs many GB: run on a real GPU, or when named on the command line
#   [nvcc]      needs nvcc on a GPU: a user's functor, a kernel of its own, or Thrust
#   [overlap]   expects two streams to run side by side, so it needs the GPU to itself
# nvcc 13.0 hangs on a Catch2 assertion inside a class body, so define such a member outside it.

include(${CMAKE_CURRENT_LIST_DIR}/add-cxx-test.cmake)

# gpuarray_run_on_gpu(<test> <command>...)
# Adds a test that is skipped on a machine with no GPU, and cannot pass without using one.
function(gpuarray_run_on_gpu test program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${test} COMMAND require_gpu ${program} ${ARGN})
  # Not an exit status: Catch2 exits with its count of failures.
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "GPUARRAY_DEVICE=gpu;GPUARRAY_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache"
    LABELS gpu
    RESOURCE_LOCK gpu
    SKIP_REGULAR_EXPRESSION "^require_gpu: this machine has no GPU")
endfunction()

# gpuarray_run_on_cpu(<test> <command>...)
function(gpuarray_run_on_cpu test)
  add_test(NAME ${test} COMMAND ${ARGN})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT GPUARRAY_DEVICE=cpu)
endfunction()

# gpuarray_run_on_both_devices(<name> <command>...) adds <name>.cpu and <name>.gpu.
function(gpuarray_run_on_both_devices name)
  gpuarray_run_on_cpu(${name}.cpu ${ARGN})
  gpuarray_run_on_gpu(${name}.gpu ${ARGN})
endfunction()

# gpuarray_check_kernels(<test> <target>) checks that nvcc made GPU code for each kernel.
function(gpuarray_check_kernels test target)
  add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${target}> -DNM=${CMAKE_NM}
    -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check-kernels.cmake)
endfunction()

# gpuarray_add_absent_test(<test> [<label>...]) is listed after a run, among the tests that did not run.
function(gpuarray_add_absent_test test)
  add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E true)
  set_tests_properties(${test} PROPERTIES DISABLED TRUE LABELS "${ARGN}")
endfunction()

function(gpuarray_add_catch_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
endfunction()

# gpuarray_allow_loaded_libraries(<test>) is for sanitized tests that load libraries, such as NVRTC.
# Up to g++ 13, the leak check can misjudge where such a library's thread-local data lies, and crash.
# https://github.com/google/sanitizers/issues/1322
function(gpuarray_allow_loaded_libraries test)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)
endfunction()

# gpuarray_add_host_test(<name> <source>...)
# Catch2 sources for the host compiler, under AddressSanitizer and UndefinedBehaviorSanitizer.
function(gpuarray_add_host_test name)
  gpuarray_add_catch_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE sanitized_gpuarray)
  gpuarray_run_on_cpu(${name} ${name})
  gpuarray_allow_loaded_libraries(${name})
endfunction()

# gpuarray_add_device_test(<name> <source>... [SIMULATED] [OPTIMIZED] [GPU_ONLY] [ALWAYS_NVCC]
#                          [HEADER_ONLY] [SHARDS <count>])
# Catch2 sources for nvcc, or without GPUARRAY_TEST_NVCC for the host compiler, run as
# <name>.cpu and <name>.gpu. With GPUARRAY_TEST_HOST_COMPILER, the host compiler also builds
# those that nvcc does: see add-cxx-test.cmake.
#   SIMULATED  with GPUARRAY_TEST_SIMULATED, also <name>.simulated from the target <name>_simulated
#              (it gets the sources and definitions of <name>, but not its libraries)
#   OPTIMIZED  host code at -O3, for tests of what the optimiser could change; kernels always are
#   GPU_ONLY   no <name>.cpu
#   ALWAYS_NVCC  built by nvcc even without GPUARRAY_TEST_NVCC, if there is one
#   HEADER_ONLY  without gpuarray::compiled
#   SHARDS     how many processes share the cases when NVRTC compiles their kernels; 4 by default
function(gpuarray_add_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SIMULATED;OPTIMIZED;GPU_ONLY;ALWAYS_NVCC;HEADER_ONLY" SHARDS "")
  set(sources ${arg_UNPARSED_ARGUMENTS})
  set(on_gpu "")
  if(NOT gpuarray_HAS_NVCC)
    set(arg_ALWAYS_NVCC FALSE)
  endif()
  if(NOT GPUARRAY_TEST_NVCC AND NOT arg_ALWAYS_NVCC AND sources MATCHES "\\.cu(;|$)")
    gpuarray_wrap_as_cxx(sources cxx/${name} ${sources})
    set(on_gpu "~[nvcc]")
  endif()
  gpuarray_add_catch_program(${name} ${sources})
  target_link_libraries(${name} PRIVATE gpuarray::gpuarray)
  if(NOT arg_HEADER_ONLY)
    target_link_libraries(${name} PRIVATE gpuarray::compiled)
  endif()
  if(arg_OPTIMIZED)
    target_compile_options(${name} PRIVATE -O3)
  endif()
  if(NOT arg_GPU_ONLY)
    gpuarray_run_on_cpu(${name}.cpu ${name} "~[gpu]~[hardware]~[large]")
  endif()
  gpuarray_run_on_gpu(${name}.gpu ${name} ${on_gpu})
  if(sources MATCHES "\\.cu(;|$)")
    gpuarray_check_kernels(${name}.kernels ${name})
  endif()
  if(arg_SIMULATED AND GPUARRAY_TEST_SIMULATED)
    gpuarray_add_simulated_test(${name} ${arg_UNPARSED_ARGUMENTS})
  endif()
  if(GPUARRAY_TEST_HOST_COMPILER AND sources MATCHES "\\.cu(;|$)")
    gpuarray_add_cxx_program(${name})
    if(arg_OPTIMIZED)
      target_compile_options(${name}_cxx PRIVATE -O3)
    endif()
    if(NOT arg_GPU_ONLY)
      gpuarray_run_on_cpu(${name}.cxx.cpu ${name}_cxx "~[gpu]~[hardware]~[large]")
    endif()
    gpuarray_run_cxx_program_on_gpu(${name} "${arg_SHARDS}")
  endif()
endfunction()

# gpuarray_add_joined_test(<name> <source>... [ALWAYS_NVCC] [SHARDS <count>] [LIBRARIES <target>...])
# A simulated device test whose sources form one translation unit, so that they share their kernels
# and parse the headers once. With LIBRARIES, which the simulator lacks, it is not simulated.
function(gpuarray_add_joined_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ALWAYS_NVCC SHARDS LIBRARIES)
  set(options "")
  if(arg_SHARDS)
    list(APPEND options SHARDS ${arg_SHARDS})
  endif()
  if(arg_ALWAYS_NVCC)
    list(APPEND options ALWAYS_NVCC)
  endif()
  list(TRANSFORM arg_UNPARSED_ARGUMENTS REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n"
    OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  file(CONFIGURE OUTPUT ${source} CONTENT "${includes}")
  if(arg_LIBRARIES)
    gpuarray_add_device_test(${name} ${source} ${options})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  else()
    gpuarray_add_device_test(${name} ${source} SIMULATED ${options})
  endif()
endfunction()

# gpuarray_wrap_as_cxx(<variable> <build subfolder> <source>...)
# A source file has one language for all targets, so each is included from a .cpp file.
function(gpuarray_wrap_as_cxx variable folder)
  set(wrappers "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME file)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${file}.cpp)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
    list(APPEND wrappers ${wrapper})
  endforeach()
  set(${variable} ${wrappers} PARENT_SCOPE)
endfunction()

# gpuarray_add_simulated_test(<name> <source>...) adds <name>.simulated.
function(gpuarray_add_simulated_test name)
  gpuarray_wrap_as_cxx(wrappers simulated/${name} ${ARGN})
  gpuarray_add_catch_program(${name}_simulated ${wrappers})
  target_link_libraries(${name}_simulated PRIVATE simulator)
  if(TARGET ${name})
    # It does not link Highway, and so tests the CPU's own sort.
    target_compile_definitions(${name}_simulated PRIVATE
      $<FILTER:$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>,EXCLUDE,GPUARRAY_WITH_HIGHWAY>)
  endif()
  add_dependencies(simulated_tests ${name}_simulated)
  add_test(NAME ${name}.simulated COMMAND ${name}_simulated "~[hardware]~[large]")
  set_tests_properties(${name}.simulated PROPERTIES ENVIRONMENT GPUARRAY_DEVICE=gpu LABELS simulated)
endfunction()

# gpuarray_run_on_cards(<name>) repeats the [cards] cases of <name>.simulated as <name>.simulated.<card>.
function(gpuarray_run_on_cards name)
  if(NOT TARGET ${name}_simulated)
    return()
  endif()
  foreach(card turing ada hopper)
    add_test(NAME ${name}.simulated.${card} COMMAND ${name}_simulated "[cards]~[hardware]~[large]")
    set_tests_properties(${name}.simulated.${card} PROPERTIES
      ENVIRONMENT "GPUARRAY_DEVICE=gpu;GPUARRAY_SIMULATED_CARD=${card}" LABELS simulated)
  endforeach()
endfunction()

# What the tests labelled `simulated` and `thorough` need built.
add_custom_target(simulated_tests)
add_custom_target(thorough_tests)
add_dependencies(thorough_tests require_gpu)
