// A monotonic clock. From libstdc++ 13 on, <chrono> brings <format> with it, which would add a
// tenth to the time that nvcc takes for every file.
#pragma once

#include <cstdint>

#if defined(_WIN32)
#include <chrono>
#else
#include <time.h>  // NOLINT(modernize-deprecated-headers): clock_gettime is POSIX
#endif

namespace gpuarray::detail {

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

inline std::int64_t monotonic_nanoseconds() {
#if defined(_WIN32)
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#else
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * nanoseconds_per_second + now.tv_nsec;
#endif
}

}  // namespace gpuarray::detail
