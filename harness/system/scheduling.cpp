#include "harness/system/scheduling.hpp"

#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace tare::harness {

Scheduling read_scheduling(pid_t process) {
    const std::string folder = fmt::format("/proc/{}/", process);
    Scheduling scheduling;

    // proc_pid_stat(5) numbers the fields. The second is the name, which may hold anything.
    constexpr std::size_t state_field = 3;
    constexpr std::size_t parent_field = 4;
    constexpr std::size_t threads_field = 20;
    constexpr std::size_t cpu_field = 39;
    std::string line;
    std::getline(std::ifstream{folder + "stat"}, line, '\0');
    std::istringstream after_name{line.substr(line.rfind(')') + 1)};
    const std::vector<std::string> fields{std::istream_iterator<std::string>{after_name}, {}};
    if (fields.size() > cpu_field - state_field) {
        scheduling.is_runnable = fields.front() == "R";
        scheduling.parent = std::stoi(fields[parent_field - state_field]);
        scheduling.threads = std::stol(fields[threads_field - state_field]);
        scheduling.cpu = std::stoi(fields[cpu_field - state_field]);
    }

    std::ifstream status{folder + "status"};
    for (std::string word; status >> word;) {
        if (word == "voluntary_ctxt_switches:") {
            status >> scheduling.times_blocked;
        }
    }
    std::ifstream{folder + "schedstat"} >> scheduling.ran_ns >> scheduling.queued_ns;
    return scheduling;
}

double lost_to_machine_ns(double took_ns, const Scheduling& before, const Scheduling& after) {
    if (before.threads > 1 || after.threads > 1 || after.ran_ns == 0) {
        return 0;
    }
    // What a hypervisor takes is neither run nor queued. It can be told from the process's own
    // waiting only if there was none.
    const bool never_blocked =
        before.is_runnable && after.is_runnable && before.times_blocked == after.times_blocked;
    return never_blocked ? took_ns - (after.ran_ns - before.ran_ns)
                         : after.queued_ns - before.queued_ns;
}

}  // namespace tare::harness
