#include "harness/system/cpu_model.hpp"

#include <sched.h>

#include <fstream>
#include <map>

#include <fmt/format.h>

namespace tare::harness {

std::string cpu_model(std::istream& cpuinfo, int cpu) {
    // Each processor's lines replace the last one's, since a machine may have two kinds of core.
    std::map<std::string, std::string> facts;
    for (std::string line; std::getline(cpuinfo, line);) {
        if (const std::size_t colon = line.find(": "); colon != std::string::npos) {
            facts[line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1)] =
                line.substr(colon + 2);
        } else if (line.empty() && facts["processor"] == std::to_string(cpu)) {
            break;
        }
    }
    if (facts.contains("CPU part")) {
        return fmt::format("Arm (implementer {}, part {}, variant {})", facts["CPU implementer"],
                           facts["CPU part"], facts["CPU variant"]);
    }
    // Hypervisors give different generations one name, so the numbers are part of the model.
    return facts.contains("model name")
               ? fmt::format("{} (family {}, model {})", facts["model name"], facts["cpu family"],
                             facts["model"])
               : "unknown";
}

std::string this_cpu_model() {
    std::ifstream file{"/proc/cpuinfo"};
    return cpu_model(file, sched_getcpu());
}

}  // namespace tare::harness
