#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/runs/overhead.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/self_check.hpp"

namespace tare::harness {
namespace {

void check_format(const Context& context) {
    const std::string format = fact_in(context, context_key::format, "1");
    for (int known = 1; known <= run_format_version; ++known) {
        if (format == std::to_string(known)) {
            return;
        }
    }
    throw std::runtime_error{
        fmt::format("this run has format {}, and this tare reads up to format {}. Use a newer tare",
                    format, run_format_version)};
}

/// Formats 1 and 2 have an overhead's interval, but not the standard error behind it.
void add_standard_error(Entry& entry) {
    // Format 1 does not say how many samples it took. It took at least this many.
    constexpr double least_samples = 10;
    const double stated_samples = entry[counter::samples];
    const double freedom = freedom_of(static_cast<std::size_t>(
        stated_samples >= 1 && stated_samples < 1e15 ? stated_samples : least_samples));
    const Estimate stated{entry[counter::overhead_ns], entry[counter::overhead_lo_ns],
                          entry[counter::overhead_hi_ns]};
    const double layout = std::fmax(0, entry[counter::layout_ns]);
    const double half = std::sqrt(std::fmax(0, std::pow(stated.half_width(), 2) - layout * layout));
    entry.counters[counter::overhead_error_ns] = half / half_width({0, 1, freedom}, tail_of_95);
    entry.counters[counter::overhead_freedom] = freedom;
}

/// A run of format 1 failed its self-check by the overhead alone, with no interval. A run that was
/// distrusted then stays distrusted.
void keep_distrust(const Entry& entry, Results& results) {
    const double miss_ns = std::abs(entry[counter::overhead_ns] - entry[counter::known_ns]);
    if (const std::string why = self_check_failure(entry.name, entry.counters, miss_ns);
        !why.empty() && std::ranges::count(results.entries, entry.name, &Entry::name) == 1) {
        results.context.try_emplace(context_key::distrust, why);
    }
}

}  // namespace

void migrate(Results& results) {
    check_format(results.context);
    std::vector<std::string> overcharged;
    for (Entry& entry : results.entries) {
        if (!has_overhead(entry.counters)) {
            continue;
        }
        if (!(entry[counter::overhead_error_ns] >= 0)) {
            add_standard_error(entry);
        }
        // The rest is for format 1, whose intervals covered only sampling.
        if (!(entry[counter::layout_ns] >= 0)) {
            keep_distrust(entry, results);
            entry.counters[counter::layout_ns] = table_allowance_ns(entry.counters);
        }
        entry.counters.try_emplace(counter::is_profiler,
                                   entry[counter::bytes_per_range] >= 1 ? 1 : 0);
        if (entry.is_timed() && entry[Counter{"whole_blocks"}] == 0) {
            overcharged.push_back(short_name(entry.name));
        }
    }
    if (!overcharged.empty()) {
        overcharged.erase(std::ranges::unique(overcharged).begin(), overcharged.end());
        std::string& caveat = results.context[context_key::caveat];
        caveat += fmt::format(
            "{}refills are overcharged where a row was too slow to fill a block in one sample: {}.",
            caveat.empty() ? "" : " Also, ", fmt::join(overcharged, ", "));
    }
}

}  // namespace tare::harness
