#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>

namespace tare::harness {

/// The timeouts of a process.
struct Patience {
    /// The timeout if the other side finished in under a twentieth of it.
    double least_seconds;
    double most_seconds;

    /// Only the other side can say that a process hangs, and is not just slow. Its `seconds` are
    /// NaN if it did not finish.
    [[nodiscard]] double beside(double seconds) const {
        constexpr double most_slowdown = 20;
        return std::max(least_seconds, std::fmin(most_seconds, most_slowdown * seconds));
    }
};

/// How long a measurement may take, as the user set it.
struct TimeLimits {
    std::optional<double> budget_seconds{};
    /// For one process.
    std::optional<double> timeout_seconds{};

    [[nodiscard]] Patience patience() const {
        constexpr double least_seconds = 30;
        constexpr double most_seconds = 600;
        if (timeout_seconds) {
            return {*timeout_seconds, *timeout_seconds};
        }
        return {least_seconds, std::max(least_seconds, budget_seconds.value_or(most_seconds))};
    }
};

using ShowProgress = std::function<void(const std::string&)>;

}  // namespace tare::harness
