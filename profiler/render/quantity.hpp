#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "profiler/render/table.hpp"

namespace tare::inline rendering {

/// How to show a metric's values of about one size.
struct Unit {
    double size = 1;
    const char* suffix = "";

    [[nodiscard]] std::string format(double value) const {
        return std::isnan(value) ? "" : format_figure(value / size) + suffix;
    }
};

inline Unit unit_for(const std::string& metric, double typical) {
    using Units = std::array<Unit, 4>;
    constexpr Units times{{{1e9, " s"}, {1e6, " ms"}, {1e3, " µs"}, {1, " ns"}}};
    constexpr Units sizes{{{1 << 30, " GiB"}, {1 << 20, " MiB"}, {1 << 10, " KiB"}, {1, " B"}}};
    constexpr Units counts{{{1e9, " G"}, {1e6, " M"}, {1e3, " k"}, {}}};
    const bool is_time = metric.ends_with("_ns") || metric == "real_time" || metric == "cpu_time";
    const Units& units = is_time ? times : metric.ends_with("_bytes") ? sizes : counts;
    return *std::find_if(units.begin(), units.end() - 1,
                         [&](const Unit& unit) { return std::abs(typical) >= unit.size; });
}

inline std::string format_duration(double ns) { return unit_for("real_time", ns).format(ns); }

}  // namespace tare::inline rendering
