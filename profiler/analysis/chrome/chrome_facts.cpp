#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/analysis/chrome/chrome_arguments.hpp"
#include "profiler/formats/writers.hpp"

namespace tare::detail {

CallTotals call_totals_from(const Json& arguments) {
    CallTotals totals{{},
                      {},
                      nanoseconds_of(at(arguments, "in_ranges_ns")),
                      nanoseconds_of(at(arguments, "unrecorded_ns")),
                      count_of(at(arguments, "unfinished_ranges"))};
    for (const Json& given : at(arguments, "paths")) {
        PathTotals& path = totals.paths.emplace_back(PathTotals{
            text_of(at(given, "name")), static_cast<std::uint32_t>(count_of(at(given, "parent"))),
            at(given, "asynchronous") == true});
        for (const PathFigure& figure : path_figures) {
            path.*figure.member = nanoseconds_of(at(given, figure.key));
        }
    }
    for (const Json& given : at(arguments, "counters")) {
        const auto value = [&](const char* key) { return real_of(at(given, key)); };
        totals.counters.push_back({text_of(at(given, "name")), count_of(at(given, "values")),
                                   value("min"), value("max"), value("last"),
                                   nanoseconds_of(at(given, "last_ns"))});
    }
    return totals.is_sound() ? totals
                             : throw std::runtime_error{fmt::format(
                                   "a path in {} comes before its parent", call_totals_name)};
}

bool read_facts(const Json& data, TraceFacts& facts) {
    const Json& format = at(data, "tare_format");
    if (format.is_null()) {
        return false;
    }
    if (format != chrome_format_version &&
        text_of(format) != std::to_string(chrome_format_version)) {
        throw std::runtime_error{
            fmt::format("this trace has format {}, and this tare reads format {}. Use a newer tare",
                        text_of(format), chrome_format_version)};
    }
    facts.start_unix_ns = count_of(at(data, "start_unix_ns"));
    facts.duration_ns = nanoseconds_of(at(data, "duration_ns"));
    facts.cut_from_ns = nanoseconds_of(at(data, "cut_from_ns"));
    facts.losses = {count_of(at(data, "dropped_ranges")), count_of(at(data, "dropped_marks")),
                    count_of(at(data, "dropped_inputs")), count_of(at(data, "ends_out_of_order"))};
    facts.unmatched_ends = count_of(at(data, "unmatched_ends"));
    facts.clock = text_of(at(data, "clock"));
    facts.clock_fallback = text_of(at(data, "clock_fallback"));
    if (const Json& cost = at(data, "range_cost_ns"); cost.is_number() && cost >= 0) {
        facts.range_cost_ns = cost.get<double>();
    }
    if (const Json& interval = at(data, "sample_interval_ns"); interval.is_number()) {
        facts.sampling = {count_of(at(data, "samples")), interval.get<double>(),
                          nanoseconds_of(at(data, "unsampled_ns"))};
    }
    if (const Json& sum = at(data, "calibration"); sum.is_object()) {
        const auto figure = [&](const char* key) { return std::fmax(0, real_of(at(sum, key))); };
        facts.calibration = {count_of(at(sum, "events")), figure("probes_ns"),
                             figure("interrupted_ns"), count_of(at(sum, "hooked_calls")),
                             figure("hooks_ns")};
    }
    facts.has_usage = at(data, "thread_usage") == true;
    for (const Json& pause : at(data, "pauses")) {
        if (pause.is_array() && pause.size() == 2) {
            facts.pauses.push_back({nanoseconds_of(pause[0]), nanoseconds_of(pause[1])});
        }
    }
    keep_sound_ones(facts.pauses);
    if (const Json& rule = at(data, "kept_slow"); rule.is_object()) {
        facts.kept_slow = {text_of(at(rule, "name")), nanoseconds_of(at(rule, "least_ns"))};
    }
    for (const Json& warning : at(data, "warnings")) {
        facts.inherit_warning(text_of(warning));
    }
    for (const Json& site : at(data, "call_sites")) {
        if (site.is_array() && site.size() == 3) {
            facts.call_sites.push_back(
                {text_of(site[0]),
                 {text_of(site[1]), static_cast<std::uint32_t>(count_of(site[2]))}});
        }
    }
    put_in_order(facts.call_sites);
    return true;
}

}  // namespace tare::detail
