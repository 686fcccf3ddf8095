#include "profiler/analysis/overview/flame_graph.hpp"

#include <algorithm>
#include <numeric>

#include "profiler/model/function_stack.hpp"
#include "profiler/model/path_times.hpp"

namespace tare::detail {
namespace {

/// Whether each path is among the `most` with the most time in and below them. Its parent then is.
std::vector<bool> widest_paths(const std::vector<CallPath>& paths,
                               const std::vector<std::int64_t>& times, std::size_t most) {
    std::vector<bool> is_wide(paths.size(), true);
    if (paths.size() <= most) {
        return is_wide;
    }
    const std::vector<std::int64_t> totals = with_descendants(paths, times);
    std::vector<std::pair<std::int64_t, std::size_t>> ranked;
    for (std::size_t index = 1; index < paths.size(); ++index) {
        ranked.emplace_back(-totals[index], index);
    }
    const auto first_narrow = ranked.begin() + static_cast<std::ptrdiff_t>(most);
    std::ranges::nth_element(ranked, first_narrow);
    std::for_each(first_narrow, ranked.end(),
                  [&](const auto& path) { is_wide[path.second] = false; });
    return is_wide;
}

}  // namespace

std::uint32_t FlameGraph::frame_for(std::uint32_t parent, std::string_view name, Frame::Kind kind) {
    const NameId id = names_.id_of(name);
    const std::uint64_t is_function = kind == Frame::Kind::function ? 1 : 0;
    const auto [found, is_new] = by_parent_and_name_.try_emplace(
        std::uint64_t{parent} << 33U | std::uint64_t{id} << 1U | is_function, frames_.size());
    if (is_new) {
        frames_.push_back({id, parent, kind});
    }
    return found->second;
}

double FlameGraph::add_functions(std::uint32_t range, const NativeStacks& stacks, std::size_t side,
                                 double share) {
    double sum_ns = 0;
    for (const auto& [stack, time_ns] : stacks) {
        std::uint32_t frame = range;
        for (const std::string_view function : functions_in(stack)) {
            frame = frame_for(frame, function, Frame::Kind::function);
        }
        const double part_ns = share * static_cast<double>(time_ns);
        frames_[frame].sides.at(side).self_ns += part_ns;
        frames_[frame].sides.at(side).total_ns += part_ns;
        sum_ns += part_ns;
    }
    return sum_ns;
}

void FlameGraph::add(const Survey& run, std::size_t side, double share, std::size_t most) {
    const PathTree& tree = *run.tree;
    is_flattened_ = is_flattened_ || tree.is_flattened();
    has_merged_paths_ = has_merged_paths_ || tree.has_merged_paths();
    const std::vector<std::int64_t> times =
        self_times_as_by_name(tree.paths(), run.raw ? std::nullopt : run.facts.calibration);
    const std::vector<bool> is_wide = widest_paths(tree.paths(), times, most);
    std::vector<std::uint32_t> frames(times.size());
    for (std::uint32_t index = 1; index < times.size(); ++index) {
        const CallPath& path = tree.paths()[index];
        const std::string_view name =
            is_wide[index] ? tree.names()[path.name] : PathTree::merged_name;
        const Frame::Kind kind =
            name == PathTree::merged_name ? Frame::Kind::merged : Frame::Kind::range;
        frames[index] =
            is_wide[path.parent] ? frame_for(frames[path.parent], name, kind) : frames[path.parent];
        FrameFigures& figures = frames_[frames[index]].sides.at(side);
        const double self_ns = share * static_cast<double>(times[index]);
        figures.calls += share * static_cast<double>(path.calls);
        figures.self_ns += self_ns;
        figures.add_below(
            {.total_ns = self_ns,
             .off_cpu_ns = std::min(self_ns, share * static_cast<double>(path.self.off_cpu_ns)),
             .variance = share * share * path.self_variance});
    }
    for (const auto& [path, stacks] : tree.functions()) {
        if (path == 0) {
            add_functions(frame_for(0, outside_ranges, Frame::Kind::function), stacks, side, share);
        } else if (is_wide[path]) {
            frames_[frames[path]].sides.at(side).total_ns -=
                add_functions(frames[path], stacks_within_range(stacks, times[path]), side, share);
        }
    }
}

std::vector<Frame> FlameGraph::take_widest(std::size_t most) {
    by_parent_and_name_ = {};
    for (std::size_t index = frames_.size(); --index > 0;) {
        for (const std::size_t side : {0U, 1U}) {
            frames_[frames_[index].parent].sides.at(side).add_below(frames_[index].sides.at(side));
        }
    }
    std::vector<double> widths(frames_.size());
    for (std::size_t index = 0; index < frames_.size(); ++index) {
        const Frame& frame = frames_[index];
        widths[index] = frame.sides[0].total_ns + frame.sides[1].total_ns;
        // Rounding must not put a frame before its parent.
        widths[index] = std::min(widths[index], widths[frame.parent]);
    }
    std::vector<std::uint32_t> order(frames_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::uint32_t index) { return widths[index]; });

    constexpr std::uint32_t none = UINT32_MAX;
    std::vector<std::uint32_t> places(frames_.size(), none);
    std::vector<Frame> kept;
    for (const std::uint32_t index : order) {
        if (index == 0 || (kept.size() < most && widths[index] >= 0.5 &&
                           frames_[index].kind != Frame::Kind::merged)) {
            places[index] = static_cast<std::uint32_t>(kept.size());
            kept.emplace_back(frames_[index]).parent = places[frames_[index].parent];
        }
    }
    std::unordered_map<std::uint32_t, std::size_t> rest_of;
    for (const std::uint32_t index : order) {
        const Frame& frame = frames_[index];
        if (places[index] == none && places[frame.parent] != none && widths[index] >= 0.5) {
            const auto [rest, is_new] = rest_of.try_emplace(frame.parent, kept.size());
            if (is_new) {
                kept.push_back({names_.id_of(PathTree::merged_name), places[frame.parent],
                                Frame::Kind::merged});
            }
            for (const std::size_t side : {0U, 1U}) {
                kept[rest->second].sides.at(side).add_below(frame.sides.at(side));
            }
        }
    }
    frames_ = std::deque<Frame>(1);
    return kept;
}

}  // namespace tare::detail
