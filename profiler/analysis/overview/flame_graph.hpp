#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profiler/analysis/overview/survey.hpp"

namespace tare::detail {

/// A frame's figures in one profile. With several runs, they are means.
struct FrameFigures {
    double calls = 0;
    double self_ns = 0;
    // With all below it.
    double total_ns = 0;
    double off_cpu_ns = 0;
    double variance = 0;  ///< If it was sampled.

    void add_below(const FrameFigures& child) {
        total_ns += child.total_ns;
        off_cpu_ns += child.off_cpu_ns;
        variance += child.variance;
    }
};

struct Frame {
    enum class Kind : std::uint8_t { range, function, merged };

    NameId name = 0;
    std::uint32_t parent = 0;  ///< An earlier frame. The first is the root.
    Kind kind = Kind::range;
    /// A single profile is on the first side. A difference has before and after. The self time of a
    /// range includes that of its native functions.
    std::array<FrameFigures, 2> sides{};
};

/// The call paths of one profile or of two, down into their native functions.
class FlameGraph {
public:
    /// Adds a run that is that share of its side. Its paths beyond the `most` widest are merged at
    /// once, which is quicker, but suits only a single run: another may need them.
    void add(const Survey& run, std::size_t side, double share, std::size_t most = SIZE_MAX);

    /// The `most` widest frames, each after its parent. One more frame under a parent stands for
    /// its other children. A frame is as wide as its sides' totals together. Only the names stay.
    [[nodiscard]] std::vector<Frame> take_widest(std::size_t most);

    [[nodiscard]] const TextIds& names() const { return names_; }
    /// Whether a limit of some run's PathTree has changed the graph.
    [[nodiscard]] bool is_flattened() const { return is_flattened_; }
    [[nodiscard]] bool has_merged_paths() const { return has_merged_paths_; }

private:
    std::uint32_t frame_for(std::uint32_t parent, std::string_view name, Frame::Kind kind);
    /// Returns their time.
    double add_functions(std::uint32_t range, const NativeStacks& stacks, std::size_t side,
                         double share);

    TextIds names_;
    /// Until take_widest(), a frame's figures leave out those of the frames below it.
    std::deque<Frame> frames_ = std::deque<Frame>(1);
    std::unordered_map<std::uint64_t, std::uint32_t> by_parent_and_name_;
    bool is_flattened_ = false;
    bool has_merged_paths_ = false;
};

}  // namespace tare::detail
