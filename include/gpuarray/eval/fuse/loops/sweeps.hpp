// The group of a stencil loop that does several sweeps in each pass over memory: its source and its
// launches.
#pragma once

#include <gpuarray/eval/fuse/loops/sweep_schedule.hpp>
#include <gpuarray/runtime/device_pool.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_sweeps_source {
 public:
  basic_sweeps_source(const rolled_loop& loop, const stencil_grid& grid,
                      const sweep_schedule& schedule)
      : loop_(loop), grid_(grid), schedule_(schedule) {}

  /// All that the source depends on.
  number_key key() const {
    number_key made = loop_.key_of_steps();
    for (const int each : {schedule_.warps, schedule_.rows, schedule_.columns}) made.add(each);
    made.add((grid_.wraps_rows ? 2 : 0) + (grid_.wraps_columns ? 1 : 0));
    made.add(std::ssize(grid_.steps));
    for (const stencil_grid::placed_step& each : grid_.steps) made.add(std::ssize(each.operands));
    for (const stencil_grid::access& each : grid_.accesses) {
      made.add(static_cast<std::int64_t>(each.field));
      made.add(16 * each.down + each.across);
    }
    for (const stencil_grid::field& each : grid_.fields) made.add(grid_.is_temporary(each) ? 1 : 0);
    return made;
  }

  /// What a block needs to exchange the rows of one field.
  std::int64_t exchange_bytes() const {
    std::int64_t most = 0;
    for (const stencil_grid::placed_step& placed : grid_.steps) {
      for (std::size_t field = 0; field < grid_.fields.size(); ++field) {
        const margins around = reach_of(placed, field).around;
        most = std::max(most, (around.above + around.below) *
                                  grid_.array_of(grid_.fields[field]).view.item_size);
      }
    }
    return most * 32 * schedule_.warps * schedule_.columns;
  }

  loop_kernel* write() const {
    std::string before = write_prefetches();
    std::string after;
    for (std::size_t field = 0; field < grid_.fields.size(); ++field) {
      if (grid_.is_temporary(grid_.fields[field])) continue;
      before +=
          message({"    auto f", field, " = tile.load<", type_of(field), ">(", field, ");\n"});
      after += message({"    tile.store(", field, ", f", field, ");\n"});
    }
    std::string body;
    std::size_t sources = 0;
    const std::size_t period = grid_.steps.size();
    for (std::size_t index = 0; index < period; ++index) body += write_step(index, sources);
    const std::string parameter =
        filled_in("sweep_arguments<$0, $1, $2>", period, grid_.fields.size(), sources);
    const std::string tile = filled_in(
        "sweep_tile<$0, $1, $2, $3, $4, $5, $6>", parameter, schedule_.warps, schedule_.rows,
        schedule_.columns, exchange_bytes(), int{grid_.wraps_rows}, int{grid_.wraps_columns});
    constexpr const char* pattern = R"($0#include <gpuarray/kernel/loops/sweeps.hpp>
using tile_type = $1;
struct body {
  static constexpr int period = $2;
  GPUARRAY_DETAIL_DEVICE static void run(tile_type& tile) {
    const int first_pass = tile.args.grid.first_step / period;
$3    GPUARRAY_DETAIL_NO_UNROLL
    for (int pass = first_pass; pass * period < tile.args.grid.end_step; ++pass) {
$4    }
$5  }};
)";
    return new loop_kernel(
        filled_in(pattern, loop_.source_of_steps(), tile, period, before, body, after),
        "sweeps_kernel<body, tile_type>", parameter);
  }

 private:
  struct reach {
    bool is_read = false;
    bool has_corners = false;
    margins around;
  };

  std::string type_of(std::size_t field) const {
    return rolled_loop::held_type(loop_.operands[grid_.fields[field].operand]);
  }

  reach reach_of(const stencil_grid::placed_step& placed, std::size_t field) const {
    reach found;
    for (const std::size_t each : placed.operands) {
      const stencil_grid::access& own = grid_.accesses[each];
      if (own.field != field || loop_.operands[each].is_written) continue;
      found.is_read = true;
      found.has_corners |= own.down != 0 && own.across != 0;
      found.around.cover({-own.down, own.down, -own.across, own.across});
    }
    return found;
  }

  std::string write_prefetches() const {
    std::string text;
    std::size_t source = 0;
    for (std::size_t index = 0; index < grid_.steps.size(); ++index) {
      for (const std::size_t each : grid_.steps[index].operands) {
        if (grid_.accesses[each].field != stencil_grid::none) continue;
        if (loop_.array_of(loop_.operands[each]).memory) {
          text += filled_in("    tile.prefetch_source($0, $1, first_pass);\n", source, index);
        }
        ++source;
      }
    }
    return text;
  }

  std::string write_input(std::size_t index, std::size_t operand, std::size_t& sources) const {
    const std::vector<std::size_t>& needed = grid_.steps[index].operands;
    const std::string type = rolled_loop::held_type(loop_.operands[operand]);
    const stencil_grid::access& own = grid_.accesses[operand];
    if (std::find(needed.begin(), needed.end(), operand) == needed.end()) {
      return filled_in(", value_t<$0>{}", type);
    }
    if (own.field == stencil_grid::none) {
      return filled_in(", tile.read<$0>($1, $2, pass, r, c)", type, sources++, index);
    }
    return filled_in(", a$0(r + $1, c + $2)", own.field, own.down, own.across);
  }

  std::string write_step(std::size_t index, std::size_t& sources) const {
    const stencil_grid::placed_step& placed = grid_.steps[index];
    std::string inputs;
    for (std::size_t each = 0; each < loop_.operands.size(); ++each) {
      const loop_operand& own = loop_.operands[each];
      if (own.step == placed.step && !own.is_written) inputs += write_input(index, each, sources);
    }
    std::string temporaries;
    std::string writes;
    for (const std::size_t each : placed.operands) {
      const loop_operand& own = loop_.operands[each];
      const std::size_t field = grid_.accesses[each].field;
      if (own.maker == each) {
        temporaries += filled_in("      tile_type::patch<$0> f$1{};\n", type_of(field), field);
      }
      if (!own.is_written) continue;
      writes += filled_in("            cells.write(f$0, r, c, at<$1>(values));\n", field, own.slot);
    }
    std::string reads;
    for (std::size_t field = 0; field < grid_.fields.size(); ++field) {
      const auto [is_read, has_corners, around] = reach_of(placed, field);
      if (!is_read) continue;
      reads += filled_in("        const auto a$0 = tile.surround<$1, $2, $3, $4, $5>(f$0);\n",
                         field, around.above, around.below, around.left, around.right,
                         has_corners ? "true" : "false");
    }
    constexpr const char* pattern = R"($0      if (tile.runs($1, pass * period + $1)) {
$2        const auto cells = tile.written_by($1);
        const auto term = tile.args.terms.of<step$3>($3, pass);
        GPUARRAY_DETAIL_UNROLL
        for (int r = 0; r < tile_type::rows; ++r) {
          GPUARRAY_DETAIL_UNROLL
          for (int c = 0; c < tile_type::columns; ++c) {
            const auto values = step$3::apply(term$4);
$5          }
        }
      }
)";
    return filled_in(pattern, temporaries, index, reads, placed.step, inputs, writes);
  }

  const rolled_loop& loop_;
  const stencil_grid& grid_;
  const sweep_schedule& schedule_;
};
using sweeps_source = basic_sweeps_source<>;

template <class OnDemand = void>
class basic_sweeps_group final : public step_group {
 public:
  /// Null unless the loop is a stencil that gains.
  static std::unique_ptr<step_group> offer(const rolled_loop& loop) {
    auto group = std::make_unique<basic_sweeps_group>(loop);
    if (!group->find()) return nullptr;
    return group;
  }

  explicit basic_sweeps_group(const rolled_loop& loop)
      : step_group(loop.steps(), "several sweeps in each pass"),
        loop_(loop),
        grid_(loop_),
        schedule_(loop_, grid_) {}

  void launch() override {
    const device where = steps[0].where();
    static auto& known = *new lasting_cache;
    const sweeps_source source(loop_, grid_, schedule_);
    loop_kernel& kernel = known.find(source.key(), [&] { return source.write(); });

    parameter_block parameter;
    loop_.write_terms(*parameter.reserve<term_tape>(1));
    sweep_grid& grid = *parameter.reserve<sweep_grid>(1);
    for (const stencil_grid::placed_step& placed : grid_.steps) parameter.add(&placed.box);
    sweep_field* fields = parameter.reserve<sweep_field>(grid_.fields.size());
    std::vector<array_ref> spares(grid_.fields.size());
    unsigned char* spare_origins[32] = {};
    used_arrays arrays;
    for (std::size_t index = 0; index < spares.size(); ++index) {
      fields[index] = describe_field(index, arrays);
      if ((moved_ >> index & 1U) == 0) continue;
      const array_ref& array = grid_.array_of(grid_.fields[index]);
      spares[index] = allocate(where, array.memory->owned_bytes, 1);
      spare_origins[index] = arrays.address(spares[index], origin_of(index), use::write);
    }
    add_sources(parameter, arrays);

    for (const sweep_schedule::pass& next : schedule_.passes) {
      for (std::size_t index = 0; index < spares.size(); ++index) {
        sweep_field& own = fields[index];
        own.is_loaded = (next.loaded >> index & 1U) != 0;
        own.is_stored = (next.stored >> index & 1U) != 0;
        own.from = own.to;
        const bool leaves = (next.moved >> index & 1U) != 0 && own.from == own.home;
        if (own.is_stored) own.to = leaves ? spare_origins[index] : own.home;
      }
      const sweep_schedule::tiling tiles = schedule_.tiles_for(next.halo);
      grid = {divider::by(static_cast<uint32>(tiles.across)),
              divider::by(static_cast<uint32>(tiles.down)),
              tiles.first_core,
              grid_.used,
              tiles.halo_above,
              tiles.halo_left,
              static_cast<int>(next.first_step),
              static_cast<int>(next.end_step)};
      kernel.run(where, parameter,
                 {grid_.planes * tiles.down * tiles.across, std::int64_t{32} * schedule_.warps,
                  2 * source.exchange_bytes()});
    }
  }

 private:
  /// With the rest, they fill a parameter of 4 KB.
  static constexpr std::size_t most_described_bytes = 1800;

  bool find() {
    loop_.keep_temporaries_inside();
    steps = loop_.steps();
    const device where = loop_.step_at(0).where();
    if (loop_.passes < 2 || !grid_.find() || !schedule_.find(state_of<gpu_rates>(where)))
      return false;
    for (const sweep_schedule::pass& each : schedule_.passes) moved_ |= each.moved;
    std::size_t described =
        grid_.steps.size() * sizeof(sweep_box) + grid_.fields.size() * sizeof(sweep_field);
    for (const stencil_grid::access& each : grid_.accesses) {
      described += each.field == stencil_grid::none ? sizeof(sweep_source) : 0;
    }
    std::int64_t spare_bytes = 0;
    for (std::size_t index = 0; index < grid_.fields.size(); ++index) {
      spare_bytes +=
          (moved_ >> index & 1U) * grid_.array_of(grid_.fields[index]).memory->owned_bytes;
    }
    // Spare arrays must never be why memory runs out.
    return described <= most_described_bytes &&
           spare_bytes <= state_of<device_pool>(where).room() / 4;
  }

  std::int64_t origin_of(std::size_t field) const {
    const stencil_grid::field& own = grid_.fields[field];
    return own.first_plane * own.pitch[stencil_grid::plane] * grid_.array_of(own).view.item_size;
  }

  sweep_field describe_field(std::size_t index, used_arrays& arrays) const {
    const stencil_grid::field& own = grid_.fields[index];
    if (grid_.is_temporary(own)) return {};
    unsigned char* home = arrays.address(grid_.array_of(own), origin_of(index), use::write);
    return {home,
            home,
            home,
            own.pitch[stencil_grid::row],
            own.pitch[stencil_grid::plane],
            own.written,
            own.used,
            grid_.last_row_end(own, own.used),
            false,
            false};
  }

  void add_sources(parameter_block& parameter, used_arrays& arrays) const {
    const std::size_t before = parameter.size();
    for (const stencil_grid::placed_step& placed : grid_.steps) {
      for (const std::size_t index : placed.operands) {
        if (grid_.accesses[index].field != stencil_grid::none) continue;
        const sweep_source added = describe_source(placed, loop_.operands[index], arrays);
        parameter.add(&added);
      }
    }
    if (parameter.size() == before) *parameter.reserve<sweep_source>(1) = {};
  }

  sweep_source describe_source(const stencil_grid::placed_step& placed, const loop_operand& source,
                               used_arrays& arrays) const {
    const array_ref& array = loop_.array_of(source);
    const int rank = loop_.step_at(source.step).extents.size();
    const auto stride = [&](int axis) {
      const int along = placed.axis_of[axis];
      return along < 0 ? 0 : broadcast_step(array.view, along, rank) * array.view.item_size;
    };
    return {arrays.address(array, array.view.offset, use::read), stride(stencil_grid::plane),
            stride(stencil_grid::row), stride(stencil_grid::column), source.advance};
  }

  rolled_loop loop_;
  stencil_grid grid_;
  sweep_schedule schedule_;
  sweep_schedule::field_set moved_ = 0;
};

}  // namespace gpuarray::detail
