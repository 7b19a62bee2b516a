# cmake -DROOT=<repository> -DOUTPUT=<file> -DONLY=<cuda or plain> [-DABSENT=<component>,...] -P extract.cmake
#
# Gathers the ```cpp blocks of README.md and docs/ into one source file. A block becomes the body of
# a function, or of a namespace if it has its own main, and its #include lines move to the top.
# <gpuarray/gpuarray.hpp>, <iostream> and <vector> are given, and to a function the alias `ga`.
# A block that includes the header of an ABSENT component is left out. ONLY chooses the blocks that
# need nvcc, or the others.
cmake_minimum_required(VERSION 3.25)

set(includes "#include <gpuarray/gpuarray.hpp>\n#include <iostream>\n#include <vector>\n")
set(blocks "")
set(count 0)
string(REPLACE , | absent "${ABSENT}")

file(GLOB pages ${ROOT}/README.md ${ROOT}/docs/*.md)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  set(read "")
  while(rest MATCHES "(^|\n) *```(cpp|c\\+\\+|cuda)\n")
    # Lists would split C++ at its semicolons, so this cuts strings instead.
    string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR start "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(APPEND read "${before}")
    string(REGEX REPLACE "[^\n]" "" newlines "${read}")
    string(LENGTH "${newlines}." line)

    string(FIND "${rest}" "```" end)
    if(end EQUAL -1)
      message(FATAL_ERROR "${page}:${line}: this block has no end")
    endif()
    string(SUBSTRING "${rest}" 0 ${end} code)
    if(absent AND code MATCHES "<gpuarray/(${absent})\\.hpp>")
      continue()
    endif()

    set(kind plain)
    if(code MATCHES "<<<|__global__|__device__|thrust|mdspan")
      set(kind cuda)
    endif()
    if(NOT kind STREQUAL ONLY)
      continue()
    endif()

    string(REGEX MATCHALL "#include *<[^>\n]+>" directives "${code}")
    foreach(directive IN LISTS directives)
      string(APPEND includes "${directive}\n")
    endforeach()
    string(REGEX REPLACE "#include *<[^>\n]+>" "" code "${code}")

    math(EXPR count "${count} + 1")
    set(opening "void ${ONLY}_block_${count}() {\nnamespace ga = gpuarray;\n{")
    if(code MATCHES "int main *\\(")
      set(opening "namespace ${ONLY}_block_${count} {\nnamespace program {")
    endif()
    string(APPEND blocks "\n${opening}\n#line ${line} \"${page}\"\n${code}}\n}\n")
  endwhile()
endforeach()

if(count EQUAL 0)
  message(FATAL_ERROR "Found no C++ in README.md or docs/ under ${ROOT}")
endif()
file(WRITE ${OUTPUT} "${includes}${blocks}")
