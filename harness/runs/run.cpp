#include "harness/runs/run.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Row row_named(const std::string& name) {
    Row row;
    std::istringstream parts{name};
    for (std::string* part : {&row.family, &row.variant, &row.scenario}) {
        if (!std::getline(parts, *part, '/') || part->empty()) {
            throw std::runtime_error{
                fmt::format("the row \"{}\" is not named FAMILY/VARIANT/SCENARIO", name)};
        }
    }
    return row;
}

/// The median, but the extreme for what bounds something: the interval covers every repetition's.
double pool(const std::string& counter, const std::vector<double>& values) {
    if (std::ranges::any_of(values, [](double value) { return !std::isfinite(value); })) {
        return not_a_number;
    }
    if (counter == "overhead_lo_ns") {
        return std::ranges::min(values);
    }
    if (counter == "overhead_hi_ns" || counter == "dropped" || counter.ends_with("max_ns")) {
        return std::ranges::max(values);
    }
    return median(values);
}

/// Uses the repetitions, or their mean if only aggregates were kept.
void fill(Row& row, const std::vector<const Entry*>& entries) {
    const bool repeated =
        std::ranges::any_of(entries, [](const Entry* entry) { return entry->aggregate.empty(); });
    std::vector<double> times;
    std::map<std::string, std::vector<double>> counters;
    for (const Entry* entry : entries) {
        if (!entry->error.empty()) {
            row.status = entry->is_skipped ? Status::unavailable : Status::failed;
            row.reason = entry->error;
            return;
        }
        if (entry->aggregate == (repeated ? "" : "mean")) {
            times.push_back(entry->real_time_ns);
            for (const auto& [counter, value] : entry->counters) {
                counters[counter].push_back(value);
            }
        }
    }
    if (times.empty()) {
        throw std::runtime_error{
            fmt::format("the row \"{}\" has neither a repetition nor a mean", row.name())};
    }
    row.real_time_ns = pool("real_time", times);
    for (const auto& [counter, values] : counters) {
        row.counters[counter] = pool(counter, values);
    }
}

}  // namespace

double Row::operator[](const std::string& counter) const {
    const auto found = counters.find(counter);
    return found != counters.end() ? found->second : not_a_number;
}

std::string fact_in(const Context& context, const std::string& key, std::string_view otherwise) {
    const auto found = context.find(key);
    return found != context.end() ? found->second : std::string{otherwise};
}

std::string Run::fact(const std::string& key, std::string_view otherwise) const {
    return fact_in(context, key, otherwise);
}

std::string short_name(std::string name) {
    constexpr std::string_view suffix = "/manual_time";
    if (const std::size_t at = name.rfind(suffix); at != std::string::npos) {
        name.erase(at, suffix.size());
    }
    return name;
}

Run make_run(Context context, std::vector<Entry> entries) {
    std::ranges::stable_sort(entries, {}, &Entry::position);
    Run run{.context = std::move(context), .rows = {}};
    std::map<std::string, std::vector<const Entry*>> by_name;
    for (const Entry& entry : entries) {
        Row row = row_named(entry.name);
        std::vector<const Entry*>& same = by_name[row.name()];
        if (same.empty()) {
            run.rows.push_back(std::move(row));
        }
        same.push_back(&entry);
    }
    for (Row& row : run.rows) {
        fill(row, by_name[row.name()]);
    }
    const std::string_view prefix = context_key::unavailable;
    for (const auto& [key, reason] : run.context) {
        if (key.starts_with(prefix)) {
            Row& row = run.rows.emplace_back(row_named(key.substr(prefix.size())));
            row.status = Status::unavailable;
            row.reason = reason;
        }
    }
    return run;
}

}  // namespace tare::harness
