// Results of one element, which their kernel also sends to the host.
#pragma once

#include <gpuarray/kernel/host_echo.hpp>
#include <gpuarray/runtime/array_ref.hpp>

namespace gpuarray::detail {

/// For the kernel that is about to write a new array on a GPU. It is none unless that is one value.
host_echo expect_echo(const array_ref& result);

/// Waits, and reads the array from its echo, if that is still there. The caller holds an
/// `array_use`.
bool read_echo(const array_ref& source, void* target);

}  // namespace gpuarray::detail
