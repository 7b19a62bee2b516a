// The group of a loop that each thread runs for its own lane: its source and its launch.
#pragma once

#include <gpuarray/eval/fuse/loops/lane_flow.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_lanes_source {
 public:
  basic_lanes_source(const rolled_loop& loop, const lane_flow& flow) : loop_(loop), flow_(flow) {}

  /// All that the source depends on.
  number_key key() const {
    number_key made = loop_.key_of_steps();
    const auto add = [&](std::size_t number) { made.add(static_cast<std::int64_t>(number)); };
    for (const lane_flow::access& each : flow_.accesses) {
      add(static_cast<std::size_t>(each.how) + 8 * each.age + 64 * each.index);
    }
    for (const lane_flow::variable& each : flow_.variables) {
      add(each.entry_count + 8 * each.exit_count);
      add(stores_each_pass(each) ? each.own_track : lane_flow::none);
    }
    for (const lane_flow::track& each : flow_.tracks) add(each.operand);
    made.add(width());
    return made;
  }

  /// The lanes that a thread takes if there are many.
  int width() const {
    int words = 0;
    for (const lane_flow::track& each : flow_.tracks) {
      if (each.advance != 0 || each.is_tangled) return 1;
      words += words_for(static_cast<int>(each.view.item_size));
    }
    return group_size_for(words, lanes_policy::width, lanes_policy::width_registers);
  }

  loop_kernel* write() && {
    const std::size_t count = flow_.tracks.size();
    for (std::size_t index = 0; index < count; ++index) {
      const std::string type = type_of(flow_.tracks[index].operand);
      members_ += message({"  lane_cursor<", type, "> t", index, ";\n"});
      enter_ += message({"    t", index, " = own.follow<", type, ">(", index, ");\n"});
    }
    for (std::size_t index = 0; index < flow_.accesses.size(); ++index) add_operand(index);
    for (std::size_t index = 0; index < flow_.variables.size(); ++index) add_variable(index);
    constexpr const char* pattern = R"($0#include <gpuarray/kernel/loops/lanes.hpp>
struct body {
  static constexpr int group_size = $1;
  static constexpr int width = $2;
$3  GPUARRAY_DETAIL_DEVICE void enter(const lane<$4>& own) {
$5  }
  GPUARRAY_DETAIL_DEVICE void load_group(int first, int passes) {
$6  }
  GPUARRAY_DETAIL_DEVICE void run_pass(const lane<$4>& own, int pass, int i) {
$7  }
  GPUARRAY_DETAIL_DEVICE void leave(const lane<$4>& own) {
$8  }};
)";
    return new loop_kernel(filled_in(pattern, loop_.source_of_steps(), group_size(), width(),
                                     members_, count, enter_, group_, pass_, leave_),
                           message({"lanes_kernel<body, ", count, ">"}),
                           message({"lane_arguments<", count, ">"}));
  }

 private:
  using route = lane_flow::route;

  std::string type_of(std::size_t operand) const {
    return rolled_loop::held_type(loop_.operands[operand]);
  }

  bool stores_each_pass(const lane_flow::variable& each) const {
    return each.own_track != lane_flow::none && flow_.tracks[each.own_track].is_stored;
  }

  /// The body is unrolled for each pass of a group, which a long one cannot afford and does not
  /// need.
  int group_size() const {
    constexpr int most_unrolled_operands = 256;
    if (words_ahead_ == 0) return 1;
    return group_size_for(
        static_cast<int>(flow_.accesses.size()),
        group_size_for(words_ahead_, lanes_policy::group_size, lanes_policy::group_registers),
        most_unrolled_operands);
  }

  std::string read(const lane_flow::access& from) {
    if (from.how == route::kept) return message({"v", from.index, "_", from.age});
    if (from.how == route::in_order) return message({"t", from.index, ".read(pass)"});
    const lane_flow::track& track = flow_.tracks[from.index];
    const bool is_new = (loaded_ >> from.index & 1U) == 0;
    loaded_ |= std::uint64_t{1} << from.index;
    const bool is_constant = from.how == route::constant;
    const std::string name = message({"a", from.index});
    const std::string type = type_of(track.operand);
    if (is_new && is_constant) {
      members_ += message({"  value_t<", type, "> ", name, ";\n"});
      enter_ += message({"    ", name, " = t", from.index, ".read(0);\n"});
    } else if (is_new) {
      members_ += message({"  group<", type, ", group_size> ", name, ";\n"});
      group_ += message({"    t", from.index, ".read_ahead(", name, ", first, passes);\n"});
      words_ahead_ += track.array->memory ? words_for(static_cast<int>(track.view.item_size)) : 0;
    }
    return is_constant ? name : name + "[i]";
  }

  void add_operand(std::size_t index) {
    const loop_operand& each = loop_.operands[index];
    const lane_flow::access& own = flow_.accesses[index];
    if (!each.is_written) {
      arguments_ += ", " + read(own);
      return;
    }
    if (each.slot == 0) {
      pass_ +=
          message({"    const auto r", each.step, " = step", each.step, "::apply(own.term<step",
                   each.step, ">(", each.step, ", pass)", std::exchange(arguments_, {}), ");\n"});
    }
    const lane_flow::variable& kept = flow_.variables[own.index];
    pass_ += message({"    v", own.index, "_0 = with_bits_of<", type_of(kept.operand), ">(at<",
                      each.slot, ">(r", each.step, "));\n"});
    if (!stores_each_pass(kept)) return;
    pass_ += message({"    t", kept.own_track, ".write(pass, v", own.index, "_0);\n"});
  }

  void add_variable(std::size_t index) {
    const lane_flow::variable& kept = flow_.variables[index];
    const auto name = [&](std::size_t age) { return message({"v", index, "_", age}); };
    const std::size_t oldest = std::max(kept.entry_count, kept.exit_count);
    for (std::size_t age = 0; age <= oldest; ++age) {
      members_ += message({"  ", type_of(kept.operand), " ", name(age), "{};\n"});
      if (age == 0 || age > kept.entry_count) continue;
      enter_ += message({"    ", name(age), " = t", kept.entries[age - 1], ".read(0);\n"});
    }
    for (std::size_t age = oldest; age > 0; --age) {
      pass_ += message({"    ", name(age), " = ", name(age - 1), ";\n"});
    }
    for (std::size_t age = 1; age <= kept.exit_count; ++age) {
      leave_ += message({"    own.leave(", kept.exits[age - 1], ", ", name(age), ");\n"});
    }
  }

  const rolled_loop& loop_;
  const lane_flow& flow_;
  // Of the body: its members, and the code of each of its functions.
  std::string members_;
  std::string enter_;
  std::string group_;
  std::string pass_;
  std::string leave_;
  std::string arguments_;
  std::uint64_t loaded_ = 0;  // a bit for each track
  int words_ahead_ = 0;
};
using lanes_source = basic_lanes_source<>;

template <class OnDemand = void>
class basic_lanes_group final : public step_group {
 public:
  /// Null unless the loop can run in the thread.
  static std::unique_ptr<step_group> offer(const rolled_loop& loop) {
    if (loop.passes < rolled_loop::least_passes) return nullptr;
    auto group = std::make_unique<basic_lanes_group>(loop);
    if (!group->flow_.find()) return nullptr;
    return group;
  }

  explicit basic_lanes_group(const rolled_loop& loop)
      : step_group(loop.steps(), "a loop in the thread"), loop_(loop), flow_(loop_) {}

  void launch() override {
    const device where = steps[0].where();
    static auto& known = *new lasting_cache;
    lanes_source source(loop_, flow_);
    const int width = source.width();
    loop_kernel& kernel = known.find(source.key(), [&] { return std::move(source).write(); });

    const gpu_memories& gpu = state_of<gpu_memories>(where);
    const lane_grid grid = lay_out(gpu, width);
    parameter_block parameter;
    // Its members are flat in the parameter, since the tape's size is a multiple of its alignment.
    loop_.write_terms(*parameter.reserve<term_tape>(1));
    parameter.add(&grid);
    used_arrays arrays;
    for (int index = 0; index < flow_.lanes.count(); ++index) {
      const lane_track added = track_at(index, arrays);
      parameter.add(&added);
    }
    // Few lanes go to as many multiprocessors as they can, each of which has its own cache.
    int block = lanes_policy::most_threads;
    while (block > 32 && grid.parts < std::int64_t{2} * block * gpu.multiprocessors) block /= 2;
    const int block_parts = block * (grid.is_wide ? width : 1);
    kernel.run(where, parameter, {divide_up(grid.parts, block_parts), block});
  }

 private:
  lane_grid lay_out(const gpu_memories& gpu, int width) const {
    const plan& lanes = flow_.lanes;
    const auto passes = static_cast<std::int64_t>(loop_.passes);
    const std::int64_t resident =
        std::int64_t{gpu.multiprocessors} * gpu.threads_per_multiprocessor;
    const std::int64_t sharing =
        flow_.has_independent_passes ? std::max<std::int64_t>(resident / lanes.size(), 1) : 1;
    const std::int64_t each = divide_up(passes, sharing);
    lane_grid grid{{},
                   static_cast<uint32>(lanes.size() * divide_up(passes, each)),
                   static_cast<int>(passes),
                   static_cast<int>(each),
                   width > 1 && lanes.size() >= width * resident};
    for (int axis = 0; axis < lane_rank; ++axis) {
      grid.extent[axis] = divider::by(static_cast<uint32>(lanes.extent[axis]));
    }
    return grid;
  }

  lane_track track_at(int index, used_arrays& arrays) const {
    const lane_flow::track& own = flow_.tracks[static_cast<std::size_t>(index)];
    const plan_operand& place = flow_.lanes[index];
    lane_track made{};
    if (!own.is_read && !own.is_stored) return made;
    made.base = arrays.address(*own.array, place.address, own.is_stored ? use::write : use::read);
    for (int axis = 0; axis < lane_rank; ++axis) {
      made.stride[axis] = place.stride[axis] * place.item_size;
    }
    made.step = static_cast<int>(own.advance);
    return made;
  }

  rolled_loop loop_;
  lane_flow flow_;
};

}  // namespace gpuarray::detail
