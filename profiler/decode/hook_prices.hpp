#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "profiler/record/events.hpp"
#include "profiler/record/name_table.hpp"

namespace tare::detail {

/// What hooks add to one thread's ranges, as of their latest calibrations. Before the first, and
/// for a range that no hook began, that is nothing.
class HookPrices {
public:
    /// The overhead of one call: within its own range, and in the range around it.
    struct Price {
        double inside_ns = 0;
        double outside_ns = 0;
    };

    /// `inside` and `outside` are the ns of HookCosts::priced_calls.
    void set(std::size_t hook, double inside, double outside) noexcept {
        const auto of_call = [](double priced_ns) {
            constexpr double most_ns = 1e6;  // Whatever a damaged file says.
            return std::fmax(0, std::fmin(priced_ns / HookCosts::priced_calls, most_ns));
        };
        if (hook > 0 && hook < most_hooks) {
            prices_[hook] = {of_call(inside), of_call(outside)};
            has_any_ = true;
        }
    }

    [[nodiscard]] bool has_any() const noexcept { return has_any_; }
    [[nodiscard]] Price of(NameId name) const noexcept {
        return prices_[static_cast<std::size_t>(hook_of(name))];
    }

private:
    bool has_any_ = false;
    std::array<Price, most_hooks> prices_{};
};

}  // namespace tare::detail
