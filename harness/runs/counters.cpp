#include "harness/runs/counters.hpp"

#include <algorithm>
#include <cmath>

#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

Counter::Kind kind_of(std::string_view name) {
    for (const Counter& known : counter::all) {
        if (name == known.name) {
            return known.kind;
        }
    }
    const std::array endings{"_time", "_ns", "_us", "_ms", "_seconds", "_per_second"};
    return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); })
               ? Counter::Kind::time
               : Counter::Kind::count;
}

double pool_values(std::string_view name, const std::vector<double>& values) {
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        return no_figure;
    }
    const Counter::Kind kind = kind_of(name);
    return kind == Counter::Kind::worst_time || kind == Counter::Kind::worst_count
               ? std::ranges::max(values)
               : trimmed_mean(values);
}

}  // namespace

double value_of(const Counters& counters, const Counter& wanted) {
    const auto found = counters.find(wanted);
    return found != counters.end() ? found->second : no_figure;
}

double baseline_per_range_ns(const Counters& counters) {
    return value_of(counters, counter::baseline_ns) / value_of(counters, counter::ranges);
}

bool is_time(std::string_view name) {
    const Counter::Kind kind = kind_of(name);
    return kind == Counter::Kind::time || kind == Counter::Kind::worst_time;
}

Counters pool_counters(const std::vector<const Counters*>& parts) {
    if (parts.size() == 1) {
        return *parts.front();
    }
    std::map<std::string_view, std::vector<double>> values;
    for (const Counters* part : parts) {
        for (const auto& [name, value] : *part) {
            values[name].push_back(value);
        }
    }
    Counters pooled;
    for (const auto& [name, each] : values) {
        pooled.emplace_hint(pooled.end(), name, pool_values(name, each));
    }
    return pooled;
}

}  // namespace tare::harness
