#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/history/history.hpp"

namespace tare::harness {

/// The first four are regressions. The last two are no commit's doing.
enum class Standing : std::uint8_t {
    open,
    accepted,
    fixed,
    retired,
    improvement,
    machine,
    unstable,
};

inline const char* name_of(Standing standing) {
    return std::array{"open", "accepted", "fixed", "retired", "improvement", "machine", "unstable"}
        .at(static_cast<std::size_t>(standing));
}

/// The nights between which something changed.
struct Span {
    std::size_t last_good;
    std::size_t first;  ///< The first affected night.
    std::size_t last;   ///< The first night of the full change, or the last of a spell or flipping.
};

/// A change in one line, or in a machine. It points into its history.
struct Finding {
    /// Both are null for a change in a machine.
    const Series* series;
    const Line* line;
    std::size_t machine;
    Span nights;
    /// In logarithms, as log_with_knee() gives them.
    double rise;
    /// The part of `rise` that later changes have left.
    double rise_left = rise;
    /// The earliest and latest `nights.first` that the noise allows.
    std::array<std::size_t, 2> possible{nights.first, nights.first};
    /// `nights.first` as this line alone gives it, before the evidence of other lines moves that.
    std::size_t own_first = nights.first;
    /// For a drift, how precisely this line places the start: the inverse of a variance.
    double start_weight = 0;
    // The levels before it, after it and after what later changes have left of it. In the metric's
    // own unit, at the machine's speed before it.
    double before = no_figure;
    double after = no_figure;
    double left = no_figure;
    /// `before` is so near zero that a percentage of it would say nothing.
    bool is_from_zero = false;
    /// What a change of the series is, as a share of the profiled workload's time. Only an overhead
    /// has less than 1.
    double weight = 1;
    Standing standing = Standing::open;
    std::string reason{};    ///< Why it was accepted.
    std::string evidence{};  ///< What speaks for the machine, or for the code.

    /// The change as it is shown: `after` over `before`, less 1. So 0.5 is 50% more.
    [[nodiscard]] double change() const { return share_of(after, rise); }
    [[nodiscard]] double remaining() const { return share_of(left, rise_left); }
    /// What findings are ranked by. Unlike a share, it always has a value.
    [[nodiscard]] double gravity() const {
        const bool is_open = standing == Standing::open;
        return std::abs(is_from_zero ? std::expm1(is_open ? rise_left : rise)
                        : is_open    ? remaining()
                                     : change());
    }
    [[nodiscard]] bool is_partly_undone() const {
        return standing == Standing::open && std::expm1(rise_left) < 0.9 * std::expm1(rise);
    }
    [[nodiscard]] bool is_drift() const {
        return standing < Standing::machine && nights.last > nights.first;
    }
    [[nodiscard]] const char* kind() const {
        return standing >= Standing::machine ? name_of(standing) : is_drift() ? "drift" : "step";
    }

private:
    /// Under a metric's knee, a rise is no logarithm of a ratio, so the levels come first.
    [[nodiscard]] double share_of(double level, double logarithm) const {
        return is_from_zero         ? no_figure
               : std::isnan(before) ? std::expm1(logarithm)
                                    : level / before - 1;
    }
};

/// Unordered. Ignores changes under `threshold`, or under 25% in a tail. The possible start of a
/// change adds to `warnings`.
std::vector<Finding> find_changes(const History& history, double threshold,
                                  std::vector<std::string>& warnings);

}  // namespace tare::harness
