#include "harness/peers/fresh_process.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/detail/pages.hpp>

#include "harness/measure/machine.hpp"
#include "harness/system/process.hpp"
#include "harness/system/scratch_folder.hpp"

namespace tare::harness {
namespace {

constexpr const char* job_variable = "TARE_PEER_JOB";

}  // namespace

FreshProcess::Job FreshProcess::add(const std::string& name, Job job) {
    jobs_[name] = std::move(job);
    return [name] {
        const ScratchFolder folder;
        const std::string failure = run_process(
            {"/proc/self/exe"},
            {folder / "out", folder / "err", {fmt::format("{}={}", job_variable, name)}});
        if (!failure.empty()) {
            std::cerr << std::ifstream{folder / "err"}.rdbuf();
            throw std::runtime_error{fmt::format("the process for {} {}", name, failure)};
        }
        Sample sample{};
        std::ifstream lines{folder / "out"};
        lines >> sample.time_ns;
        for (std::string counter; lines >> counter;) {
            lines >> sample.counters[counter];
        }
        return sample;
    };
}

void FreshProcess::serve() const {
    const char* const name = std::getenv(job_variable);
    if (name == nullptr) {
        return;
    }
    prepare_machine();
    const Sample sample = jobs_.at(name)();
    std::cout << fmt::format("{}\n", sample.time_ns);
    for (const auto& [counter, value] : sample.counters) {
        std::cout << fmt::format("{} {}\n", counter, value);
    }
    std::_Exit(std::cout.flush() ? EXIT_SUCCESS
                                 : EXIT_FAILURE);  // A peer may take minutes to tidy up.
}

void back_free_memory(std::size_t bytes) {
    detail::unmap_pages(detail::map_populated_pages(bytes));
}

}  // namespace tare::harness
