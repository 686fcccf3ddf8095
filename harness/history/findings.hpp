#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/history/history.hpp"

namespace tare::harness {

/// All but the last are regressions.
enum class Standing : std::uint8_t { open, accepted, fixed, retired, improvement };

inline const char* name_of(Standing standing) {
    return std::array{"open", "accepted", "fixed", "retired", "improvement"}.at(
        static_cast<std::size_t>(standing));
}

/// A lasting change in one line. It points into its history.
struct Finding {
    const Series* series;
    const Line* line;
    // Nights: the last before it, the first that is affected, and the first that has all of it.
    std::size_t last_good;
    std::size_t first;
    std::size_t last;
    // Levels, as NightValue::value gives them.
    double before;
    double after;
    double change;         ///< 0.5 is 50% more.
    double remaining = 0;  ///< What later changes have left of it.
    Standing standing = Standing::open;
    std::string reason{};  ///< Why it was accepted.

    [[nodiscard]] const char* kind() const { return last > first ? "drift" : "step"; }
};

/// Open ones first, and then the newest and the largest. A change under `threshold` is none; nor
/// is one under 25% in a tail. What may be the start of one adds to `warnings`.
std::vector<Finding> find_changes(const History& history, double threshold,
                                  std::vector<std::string>* warnings = nullptr);

}  // namespace tare::harness
