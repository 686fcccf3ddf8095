#pragma once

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
    const bool is_time = metric.ends_with("_ns") || metric == "real_time" || metric == "cpu_time";
    for (const Unit large : is_time
                                ? std::array<Unit, 3>{{{1e9, " s"}, {1e6, " ms"}, {1e3, " µs"}}}
                                : std::array<Unit, 3>{{{1e9, " G"}, {1e6, " M"}, {1e3, " k"}}}) {
        if (std::abs(typical) >= large.size) {
            return large;
        }
    }
    return {1, is_time ? " ns" : ""};
}

inline std::string format_duration(double ns) { return unit_for("real_time", ns).format(ns); }

}  // namespace tare::inline rendering
