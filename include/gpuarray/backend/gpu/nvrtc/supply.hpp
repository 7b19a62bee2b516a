// Supplies kernels that NVRTC compiles at their first launch.
#pragma once

#include <gpuarray/backend/gpu/families.hpp>

#include <array>
#include <atomic>
#include <span>

namespace gpuarray::detail {

/// A family as data.
struct family_facts {
  const type_facts* subject;
  std::span<const part_type> parts;
  int group_size;           // of a reduction
  const char* tiling = "";  // of a tiled one: the source that defines it
};

/// The formulas that one statement of the program has needed so far. Each serves as long as what it
/// merged stays equal. The last merges nothing, which bounds the compilations.
using family_formulas = std::array<std::atomic<kernel_set*>, 4>;

/// Whether NVRTC is there, and `type` holds none of the user's code.
bool nvrtc_can_compile(const type_facts& type);

kernel_set& choose_formula(family_formulas& known, const family_facts& family,
                           const formula_values& values);

template <class Parts>
inline constexpr std::array<part_type, 0> part_types_of{};
template <class... Parts>
inline constexpr std::array<part_type, sizeof...(Parts)> part_types_of<type_list<Parts...>>{
    part_type_of<Parts>...};

template <class Family>
inline constexpr int group_size_of = 0;
template <class Family>
  requires(Family::group_size > 0)
inline constexpr int group_size_of<Family> = Family::group_size;

template <class Family>
inline constexpr family_facts family_facts_of{&facts_of<typename Family::subject>,
                                              part_types_of<typename Family::parts>,
                                              group_size_of<Family>};

template <class Family>
kernel_set& kernels_by_nvrtc(const formula_values& values) {
  static constinit family_formulas known{};
  return choose_formula(known, family_facts_of<Family>, values);
}

}  // namespace gpuarray::detail
