#include <cmath>

#include "harness/judge/pooling.hpp"
#include "harness/runs/self_check.hpp"

namespace tare::harness {

std::string why_distrusted(const std::vector<Results>& processes, const std::vector<Row>& rows) {
    for (const Row& row : rows) {
        const double expected_ns = row[counter::known_ns] + std::fmax(0, row[counter::recorder_ns]);
        const double miss_ns =
            std::fmax(row.overhead.low - expected_ns, expected_ns - row.overhead.high);
        if (std::string why = self_check_failure(row.name, row.counters, miss_ns); !why.empty()) {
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
