// Chooses the tile of a reduction whose results share elements, and lays its boxes out.
#pragma once

#include <gpuarray/kernel/tiled/elements.hpp>
#include <gpuarray/schedule/tile_boxes.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// These set the order in which elements meet, so none depends on the GPU.
struct tiled_policy {
  /// A thread's results between pairs are a square of this side.
  static constexpr int pair_cells = 4;
  /// Over windows, threads start an odd number of 16-byte words apart, which avoids bank conflicts.
  static constexpr int window_bytes = 48;
  /// Down a table, each row is a load of its own.
  static constexpr int window_rows = 8;
  /// The registers for the states of a thread's results, and for the operands of inner reductions.
  static constexpr int state_registers = 64;
  static constexpr int inner_registers = 32;
  /// More unrolled instructions would take long to compile, and leave the instruction cache.
  static constexpr int most_unrolled = 2048;
  /// A run axis up to this length is unrolled whole. Each such length is a kernel of its own.
  static constexpr int longest_step = 32;
  /// Enough to hide latencies on a large GPU, given the independent work of each.
  static constexpr int filling_threads = 1 << 16;
  /// With more lanes a warp has several, whose loads conflict. That is the last resort.
  static constexpr int warp_lanes = block_threads / 32;
  static constexpr int most_lanes = 32;
  /// Blocks share the run axis, as far as each lane is left with this many indices of it.
  static constexpr int least_share = 64;
  /// Chunks grow up to this, which leaves room for two blocks on any GPU.
  static constexpr int chunk_bytes = 24 << 10;
  static constexpr int longest_slice = 256;
  /// Instructions to copy an element to shared memory, and their worth in a store of part of a
  /// sector.
  static constexpr int copy_cost = 12;
  static constexpr int scattered_store_cost = 30;
  /// Of a tile's places.
  static constexpr int good_use_percent = 70;
  /// An inner axis is taken whole. Where that leaves tiles small or empty, storing is faster.
  static constexpr int longest_inner = 128;
  static constexpr int least_nested_use_percent = 45;
  /// Tiling pays if each element that is copied is used this many times.
  static constexpr int least_uses = 3;
  /// Few blocks with long loops are slower than the kernel that shares a result among blocks.
  static constexpr int least_blocks = 64;
  static constexpr int longest_lone_loop = 1024;
};

class tiled_schedule {
 public:
  tiled_schedule(tiled_plan& work, tiled_launch& launch)
      : work_(work),
        axes_(work),
        boxes_(work, axes_, launch),
        launch_(launch),
        layout_(launch.layout) {}

  /// Fills the launch, or returns false if tiles would not pay.
  bool run() {
    if (axes_.of[across_axis] == no_axis || axes_.of[run_axis] == no_axis) return false;
    if (!work_.fits_a_launch() || extent(layer_axis) > policy::longest_inner) return false;
    layout_.is_nested = work_.inner_axis != no_axis ? 1 : 0;
    layout_.extent[layer_axis] = static_cast<int>(extent(layer_axis));
    choose_cells();
    choose_lanes();
    if (!choose_tile()) return false;
    fill_grid();
    const std::int64_t each_thread = work_.loops.size() / (launch_.blocks * block_threads);
    return copied() > 0 &&
           copied() * policy::least_uses <= static_cast<double>(work_.loops.size()) &&
           (launch_.blocks >= policy::least_blocks || each_thread <= policy::longest_lone_loop) &&
           launch_.blocks < 2 * launch_limit && repeats() < 2 * launch_limit && boxes_.is_in_reach;
  }

 private:
  using policy = tiled_policy;

  std::int64_t extent(int axis) const { return work_.extent(axes_.of[axis]); }
  std::int64_t tiles(int axis) const { return divide_up(extent(axis), layout_.extent[axis]); }
  int cells() const { return layout_.cells[across_axis] * layout_.cells[down_axis]; }
  int lanes() const { return layout_.threads[run_axis]; }
  bool is_whole_row() const { return layout_.cells[across_axis] == extent(across_axis); }

  /// The tile's places on the other axes of the plan, both kept and reduced.
  double repeats() const {
    const std::int64_t count = work_.loops.size() / extent(across_axis) / extent(down_axis) /
                               extent(run_axis) / extent(layer_axis);
    return static_cast<double>(count);
  }

  /// A short row of results stays in one thread, which computes once what they have in common.
  bool halve_cells() {
    int& across = layout_.cells[across_axis];
    int& down = layout_.cells[down_axis];
    int& more = down >= across || (is_whole_row() && axes_.sliding != across_axis) ? down : across;
    if (more == 1) return false;
    more = more == 12 ? 4 : more / 2;
    return true;
  }

  bool has_pairs_along(int axis) const {
    return axes_.is_repeated(axes_.of[axis], axes_.of[run_axis]) &&
           (axes_.sliding == no_axis || axes_.is_repeated(axes_.of[axis], axes_.of[axes_.sliding]));
  }

  void choose_cells() {
    std::int64_t widest = bank_bytes;
    for (const plan_operand& input : work_.loops.inputs()) {
      if (!input.is_position) widest = std::max(widest, input.item_size);
    }
    for (const int axis : {across_axis, down_axis}) {
      std::int64_t wanted = 1;
      if (axis == axes_.sliding) {
        wanted = axis == down_axis ? policy::window_rows
                                   : divide_up(policy::window_bytes, widest * axes_.window_step);
      } else if (has_pairs_along(axis) ||
                 (axis == across_axis && extent(axis) <= policy::pair_cells)) {
        wanted = policy::pair_cells;
      }
      layout_.cells[axis] = static_cast<int>(std::min(wanted, extent(axis)));
    }
    // The compiler keeps the operands of an unrolled inner reduction for the whole run.
    const std::int64_t layers = extent(layer_axis);
    const bool keeps_layers = layout_.is_nested != 0 && layers <= longest_unrolled_layers;
    const std::int64_t kept_words = keeps_layers ? layers * widest / bank_bytes : 0;
    const auto is_too_much = [&] {
      return cells() * words_for(static_cast<int>(work_.state_size)) > policy::state_registers ||
             cells() * kept_words > policy::inner_registers ||
             work_.weight * cells() * fold_policy::group_size / 2 > policy::most_unrolled;
    };
    while (is_too_much() && halve_cells()) {
    }
  }

  std::int64_t missing_shares() const {
    return divide_up(policy::filling_threads, divide_up(work_.results(), cells()) * lanes());
  }

  /// With more lanes a tile has fewer results, which may fit or fill it better.
  bool double_lanes() {
    int& count = layout_.threads[run_axis];
    const std::int64_t least =
        layout_.is_nested != 0 ? fold_policy::group_size : fold_policy::longest_run;
    if (count == policy::most_lanes || 2 * least * count > extent(run_axis) / shares_) return false;
    count *= 2;
    return true;
  }

  /// Few results get lanes, then shares, and then smaller cells.
  void choose_lanes() {
    layout_.threads[run_axis] = 1;
    while (missing_shares() > 1 && lanes() < policy::warp_lanes && double_lanes()) {
    }
    if (work_.loops.size() >= least_shared_elements) {
      shares_ = std::clamp<std::int64_t>(extent(run_axis) / lanes() / policy::least_share, 1,
                                         missing_shares());
    }
    while (missing_shares() > shares_ && cells() > policy::pair_cells && halve_cells()) {
    }
  }

  void choose_step() {
    const std::int64_t affordable = policy::most_unrolled / (cells() * work_.weight);
    const std::int64_t length = extent(run_axis);
    const bool is_one_step =
        lanes() == 1 && shares_ == 1 &&
        length <=
            std::clamp<std::int64_t>(2 * affordable, fold_policy::group_size, policy::longest_step);
    layout_.is_one_step = is_one_step ? 1 : 0;
    layout_.unrolls_layers = is_one_step && length * extent(layer_axis) <= affordable ? 1 : 0;
    layout_.step = is_one_step ? static_cast<int>(length) : fold_policy::longest_run;
    const std::int64_t most = std::min(affordable, divide_up(length, lanes()));
    while (!is_one_step && layout_.step > fold_policy::group_size && layout_.step > most) {
      layout_.step /= 2;
    }
  }

  /// Takes the shape that costs least, and smaller tiles only while much of one lies idle.
  bool choose_tile() {
    struct {
      double cost = 0;
      double use = 0;
      int row = 0;
      int lanes = 0;
      int cells[2] = {};
    } best;
    do {
      choose_step();
      for (int row = block_threads / lanes(); row >= 1; row /= 2) {
        set_row(row);
        if (best.row != 0 && cost_of_places() >= best.cost) continue;
        if (!fit_chunk()) continue;
        const double cost = cost_of_places() + copied() * policy::copy_cost;
        if (best.row != 0 && cost >= best.cost) continue;
        best = {cost,
                static_cast<double>(work_.results()) / places(),
                row,
                lanes(),
                {layout_.cells[0], layout_.cells[1]}};
      }
    } while (100 * best.use < policy::good_use_percent &&
             ((lanes() < policy::warp_lanes && double_lanes()) || halve_cells() || double_lanes()));
    if (best.row == 0) return false;
    if (layout_.is_nested != 0 && 100 * best.use < policy::least_nested_use_percent) return false;
    std::copy_n(best.cells, 2, layout_.cells);
    layout_.threads[run_axis] = best.lanes;
    choose_step();
    set_row(best.row);
    return fit_chunk();
  }

  void set_row(int row) {
    layout_.threads[across_axis] = row;
    layout_.threads[down_axis] = block_threads / lanes() / row;
    for (const int axis : {across_axis, down_axis}) {
      layout_.extent[axis] = layout_.threads[axis] * layout_.cells[axis];
      layout_.spacing[axis] = axis == axes_.sliding ? 1 : layout_.threads[axis];
    }
  }

  /// Takes the longest that suits. Returns false if even the shortest is too large.
  bool fit_chunk() {
    int& chunk = layout_.extent[run_axis];
    chunk = lanes() * layout_.step;
    std::int64_t bytes = boxes_.lay();
    while (chunk * shares_ < extent(run_axis) && chunk < lanes() * policy::longest_slice) {
      chunk *= 2;
      if (const std::int64_t more = boxes_.lay(); more <= policy::chunk_bytes) {
        bytes = more;
      } else {
        chunk /= 2;
        boxes_.lay();
        break;
      }
    }
    const bool is_exchanged = lanes() > 1 || axes_.sliding == across_axis;
    const bool are_states = lanes() > 1 || shares_ * work_.kept_apart > 1;
    const std::int64_t passed = !is_exchanged ? 0
                                : are_states  ? work_.state_size
                                              : work_.loops[0].item_size;
    launch_.shared_bytes = std::max(bytes, passed * cells() * block_threads);
    return launch_.shared_bytes <= most_shared_bytes;
  }

  /// The elements that all blocks copy to shared memory.
  double copied() const {
    double each_block = 0;
    for (int index = 0; index < layout_.box_count; ++index) {
      const tile_box& box = layout_.boxes[index];
      const int size = box.extent[0] * box.extent[1] * box.extent[2] * box.extent[3];
      each_block += static_cast<double>(size * (box.multiple[run_axis] != 0 ? tiles(run_axis) : 1));
    }
    return each_block * static_cast<double>(tiles(across_axis) * tiles(down_axis)) * repeats();
  }

  /// The results of all tiles, with those that overhang.
  double places() const {
    const std::int64_t planes = work_.results() / extent(across_axis) / extent(down_axis);
    return static_cast<double>(planes * tiles(across_axis) * layout_.extent[across_axis]) *
           static_cast<double>(tiles(down_axis) * layout_.extent[down_axis]);
  }

  /// In instructions. The cells of a thread share the loads of an element.
  double cost_of_places() const {
    const int row = layout_.threads[across_axis];
    const std::int64_t length =
        work_.loops.size() / work_.results() / work_.extent(work_.inner_axis);
    double each = static_cast<double>(length * work_.weight) * (1 + 1. / cells());
    if (lanes() > 1) each += lanes() * policy::copy_cost;
    if (row < warp_threads && axes_.sliding != no_axis) each *= 1.25;  // bank conflicts
    if (row < warp_threads && layout_.extent[across_axis] < extent(across_axis)) {
      each += static_cast<double>(policy::scattered_store_cost) / row;
    }
    return places() * each;
  }

  void fill_grid() {
    const plan& loops = work_.loops;
    for (int axis = 0; axis < tile_rank; ++axis) {
      launch_.grid.extent[axis] = static_cast<int>(extent(axis));
      for (int index = 0; index < loops.count(); ++index) {
        if (index > 0 && !loops[index].is_position) continue;
        launch_.operands[index].step[axis] =
            static_cast<int>(work_.bytes_apart(index, axes_.of[axis]));
      }
    }
    launch_.add_axis(work_, no_axis, tiles(across_axis));
    launch_.add_axis(work_, no_axis, tiles(down_axis));
    const std::int64_t share = divide_up(tiles(run_axis), shares_) * layout_.extent[run_axis];
    shares_ = divide_up(extent(run_axis), share);
    launch_.grid.share_length = static_cast<int>(share);
    launch_.add_axis(work_, no_axis, shares_);
    launch_.blocks = tiles(across_axis) * tiles(down_axis) * shares_ * add_other_axes(false);
    launch_.states = shares_ * work_.kept_apart;

    layout_.block_rank = layout_.rank;
    launch_.grid.turns = static_cast<uint32>(add_other_axes(true));
    if (launch_.states > 1) aim_at_states();
  }

  /// The states of each share are laid out like the results.
  void aim_at_states() {
    layout_.stores_states = 1;
    tile_operand& output = launch_.operands[0];
    const plan_operand& results = work_.loops[0];
    const std::int64_t scale = work_.state_size / results.item_size;
    output.base = displaced(nullptr, results.address * scale);
    for (int& step : output.step) step *= static_cast<int>(scale);
    for (int64& stride : output.stride) stride *= scale;
    output.stride[run_axis] = work_.results() * work_.state_size;
  }

  /// Returns the number of their places.
  std::int64_t add_other_axes(bool reduced) {
    std::int64_t places = 1;
    for (int axis = 0; axis < work_.loops.rank; ++axis) {
      if (axes_.has(axis) || work_.reduces(axis) != reduced) continue;
      launch_.add_axis(work_, axis, work_.extent(axis));
      places *= work_.extent(axis);
    }
    return places;
  }

  const tiled_plan& work_;
  tile_axes axes_;
  tile_boxes boxes_;
  tiled_launch& launch_;
  tile_layout& layout_;
  std::int64_t shares_ = 1;
};

}  // namespace gpuarray::detail
