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
    std::size_t first;  ///< The first that is affected.
    std::size_t last;   ///< The first that has all of it, or the last of a spell or of flipping.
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
    /// What later changes have left of it.
    double rise_left = rise;
    /// The noise leaves `nights.first` anywhere from the first of these to the second.
    std::array<std::size_t, 2> possible{nights.first, nights.first};
    // In the metric's own unit, at the machine's speed before it.
    double before = no_figure;
    double after = no_figure;
    /// What a change of the series is, as a share of the profiled workload's time. Only an overhead
    /// has less than 1.
    double weight = 1;
    Standing standing = Standing::open;
    std::string reason{};    ///< Why it was accepted.
    std::string evidence{};  ///< What speaks for the machine, or for the code.

    /// 0.5 is 50% more.
    [[nodiscard]] double change() const { return std::expm1(rise); }
    [[nodiscard]] double remaining() const { return std::expm1(rise_left); }
    [[nodiscard]] bool is_partly_undone() const {
        return standing == Standing::open && remaining() < 0.9 * change();
    }
    [[nodiscard]] bool is_drift() const {
        return standing < Standing::machine && nights.last > nights.first;
    }
    [[nodiscard]] const char* kind() const {
        return standing >= Standing::machine ? name_of(standing) : is_drift() ? "drift" : "step";
    }
};

/// In no order. A change under `threshold` is none; nor is one under 25% in a tail. What may be the
/// start of one adds to `warnings`.
std::vector<Finding> find_changes(const History& history, double threshold,
                                  std::vector<std::string>& warnings);

}  // namespace tare::harness
