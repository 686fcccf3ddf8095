#include "harness/runs/benchmark_formats.hpp"

#include <stdexcept>

#include <fmt/format.h>

namespace tare::harness {

double nanoseconds_in(std::string_view unit) {
    for (const auto& [name, length] :
         {std::pair{"ns", 1.0}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}) {
        if (unit == name) {
            return length;
        }
    }
    throw std::runtime_error{fmt::format("\"{:.40}\" is not a time unit", unit)};
}

bool names_threads(std::string_view name) {
    const std::size_t at = name.rfind("/threads:");
    return at != std::string_view::npos && name.substr(at) != "/threads:1";
}

void find_aggregates(std::vector<Entry>& entries) {
    std::map<std::string, double> iterations;
    for (const Entry& entry : entries) {
        iterations[entry.name] = entry.iterations;
    }
    for (Entry& entry : entries) {
        const std::size_t cut = entry.name.rfind('_');
        const std::string stem = entry.name.substr(0, cut);
        const auto mean = iterations.find(stem + "_mean");
        if (cut == std::string::npos || mean == iterations.end() ||
            !(iterations.contains(stem + "_stddev") || iterations.contains(stem + "_median"))) {
            continue;
        }
        // Whatever a custom statistic is called, its iterations are the mean's.
        const std::string suffix = entry.name.substr(cut + 1);
        if (suffix == "stddev" || (!suffix.empty() && entry.iterations == mean->second)) {
            entry.aggregate = suffix;
            entry.name = stem;
        }
    }
    for (Entry& entry : entries) {
        entry.is_threaded = entry.is_threaded || names_threads(entry.name);
    }
}

}  // namespace tare::harness
