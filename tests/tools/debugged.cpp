// The program that check_gdb.py stops and looks at.
#include <gpuarray/gpuarray.hpp>

#include <cstdint>
#include <cstdlib>

namespace ga = gpuarray;

struct point {
  int x;
  int y;
};

extern "C" void stop_here() {}

int main() {
  stop_here();
  const auto matrix = ga::to_gpu({{1.5F, 2.F, 3.F}, {4.F, 5.F, 6.F}});
  const auto& reference = matrix;
  const auto view = flip(matrix.transpose(), 0)(ga::from(1));
  const auto lazy = reference + 1;
  const auto element = matrix(1, 2);
  const auto bytes = ga::to_gpu<std::int8_t>({65, -1});
  const auto kept = bytes(0);
  bytes.set({66, -1});
  const auto halves = ga::to_gpu<ga::float16>({0.5, -2});
  const auto brain = ga::to_gpu<ga::bfloat16>({0.5, -2});
  const auto points = ga::to_gpu({point{1, 2}});
  const auto large = ga::arange<int>(300);
  const auto huge = ga::arange<int>(1'000'000);
  const auto host = view.get();
  const auto pinned = ga::to_pinned(matrix.get())(ga::from(1));
  const ga::gpu_array<float> unset;
  ga::gpu_array<float> recorded;
  const ga::graph step = ga::capture([&] { recorded = matrix + 1; });
  stop_here();
  ga::fuse([&] {
    const ga::gpu_array queued = matrix + 1;
    stop_here();
  });
  return EXIT_SUCCESS;
}
