#include "harness/judge/trust.hpp"

#include <cmath>

#include <fmt/format.h>

namespace tare::harness {

std::string failed_self_check(const std::string& name, const Counters& counters) {
    constexpr double most_error = 0.1;
    const double known_ns = value_of(counters, counter::known_ns);
    const double found_ns = value_of(counters, counter::overhead_ns);
    double miss_ns = std::abs(found_ns - known_ns);
    // Runs of format 1 keep the rule by which their own tables were printed.
    if (counters.contains(counter::layout_ns)) {
        const double expected_ns =
            known_ns + std::fmax(0, value_of(counters, counter::recorder_ns));
        miss_ns = std::fmax(value_of(counters, counter::overhead_lo_ns) - expected_ns,
                            expected_ns - value_of(counters, counter::overhead_hi_ns));
    }
    if (known_ns > 0 && miss_ns > most_error * known_ns) {
        return fmt::format("{} found {:.0f} ns of a known {:.0f} ns: distrust this run.",
                           short_name(name), found_ns, known_ns);
    }
    return {};
}

std::string why_distrusted(const std::vector<Results>& processes, const std::vector<Row>& rows) {
    for (const Row& row : rows) {
        if (std::string why = failed_self_check(row.name, row.counters); !why.empty()) {
            return why;
        }
    }
    std::vector<std::string> said;
    for (const Results& process : processes) {
        if (std::string why = fact_in(process.context, context_key::distrust); !why.empty()) {
            said.push_back(std::move(why));
        }
    }
    return 2 * said.size() > processes.size() ? said.front() : "";
}

void note_distrust(Context& context, const std::string& why) {
    context.erase(context_key::distrust);
    if (!why.empty()) {
        context[context_key::distrust] = why;
    }
}

}  // namespace tare::harness
