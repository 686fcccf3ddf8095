#include "harness/live/cost/variants.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/detail/time_stamp_counter.hpp>

namespace tare::harness {

std::vector<CostVariant> cost_variants(const std::vector<std::string>& others) {
    using enum CostVariant::Kind;
    std::vector<CostVariant> variants{
        {"off", off}, {"sampling", sampling, "TARE_MODE=sample"}, {"tracing", tracing}};
    // With no usable TSC, every clock is the monotonic one.
    if (detail::tsc_unavailable().empty()) {
        variants.push_back({"tracing_unordered", tracing, "TARE_CLOCK=tsc"});
        variants.push_back({"tracing_monotonic", tracing, "TARE_CLOCK=monotonic"});
    }
    variants.push_back({"flight_recorder", flight_recorder, "TARE_WHEN_FULL=keep_newest"});
    for (const std::string& other : others) {
        const std::size_t equals = other.find('=');
        const std::string name = other.substr(0, equals);
        if (equals == std::string::npos || name.empty() || name.find(' ') != std::string::npos ||
            other.find_first_not_of(" \t\n", equals + 1) == std::string::npos) {
            throw std::runtime_error{fmt::format(
                "--with {}: expected NAME=PREFIX, such as perf='perf record -g --'", other)};
        }
        if (std::ranges::count(variants, name, &CostVariant::name) > 0) {
            throw std::runtime_error{fmt::format("--with {}: another row has that name", name)};
        }
        variants.push_back({name, other_profiler, "", other.substr(equals + 1)});
    }
    return variants;
}

}  // namespace tare::harness
