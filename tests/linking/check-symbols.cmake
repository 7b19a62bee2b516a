# cmake -DREADELF=<readelf> -DOBJECT=<file> -P check-symbols.cmake
#
# The linker keeps one body of each inline function. So only `kernels_preferring_nvcc`, whose bodies can stand in
# for each other, may lead from common code into the per-compiler namespace. This needs no GPU.
cmake_minimum_required(VERSION 3.25)

set(per_compiler "8gpuarray.*[0-9]cuda_[0-9]+")

execute_process(COMMAND ${READELF} --wide --relocs ${OBJECT}
  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "section '[^']+'| _Z[A-Za-z0-9_]+" words "${text}")

set(references 0)
foreach(word IN LISTS words)
  if(word MATCHES "^section")
    # An inline function has a section of its own, named after it.
    string(REGEX MATCH "_Z[A-Za-z0-9_]+" function "${word}")
  elseif(function AND word MATCHES "${per_compiler}")
    math(EXPR references "${references} + 1")
    if(NOT function MATCHES "${per_compiler}|^_ZN8gpuarray6detail23kernels_preferring_nvccI")
      message(SEND_ERROR " ${function} is the same for every compiler, but refers to${word}")
    endif()
  endif()
endforeach()
if(references EQUAL 0)
  message(FATAL_ERROR "No inline function of ${OBJECT} refers to the per-compiler namespace")
endif()
