#include "harness/judge/pooling.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/text_file.hpp"

namespace tare::harness {

Run one_run_of(const std::vector<Results>& processes) {
    require_one_machine(processes);
    require_one_commit(processes);
    return pool_run(processes);
}

Run read_run(const std::filesystem::path& path) {
    const std::vector<Results> processes = read_processes(path);
    return at_place(path, [&] { return one_run_of(processes); });
}

}  // namespace tare::harness
