#include "harness/measure/callgrind.hpp"

#include <filesystem>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "harness/measure/counted_loop.hpp"
#include "harness/measure/machine.hpp"
#include "harness/system/callgrind_profile.hpp"
#include "harness/system/process.hpp"
#include "harness/system/scratch_folder.hpp"

/// Callgrind counts only inside this function, and ends a part of its profile each time that it
/// returns.
extern "C" [[gnu::noinline]] void tare_counted(tare::harness::Loop loop,
                                               tare::harness::Workload& workload,
                                               std::size_t iterations) {
    loop(workload, iterations);
    __asm__ volatile("");  // No tail call.
}

namespace tare::harness {
namespace {

void run_valgrind(std::vector<std::string> command) {
    try {
        if (!run_process(std::move(command), {.variables = {without_usage_readings}}).empty()) {
            throw std::runtime_error{"the run under Callgrind failed; its message is above"};
        }
    } catch (const std::system_error& error) {
        throw std::system_error{error.code(),
                                "counting instructions needs Valgrind, which cannot be started"};
    }
}

}  // namespace

void run_counted(const Trial& trial) {
    // Through a volatile, so that the compiler calls the function by its name and not a clone.
    static constinit auto* const volatile counted = &tare_counted;
    const std::size_t iterations = iterations_under_callgrind(trial.units);
    const auto count = [&](Loop loop) {
        loop(trial.workload, iterations);  // Takes the first block, and settles the heap.
        counted(loop, trial.workload, iterations);
    };
    // The heap is in the same state for both if the baseline too runs during the recording.
    if (trial.has_own_ranges()) {
        count(trial.baseline);
    }
    trial.begin_recording();
    if (!trial.has_own_ranges()) {
        count(trial.baseline);
    }
    count(trial.subject.loop());
    static_cast<void>(trial.end_recording(2 * iterations));
}

std::vector<double> count_instructions(const std::vector<std::string>& arguments,
                                       const std::vector<double>& units) {
    const ScratchFolder folder;
    const std::string dumps = folder / "counts";
    std::vector<std::string> command = callgrind_command(dumps, counted_loop_options());
    command.push_back(std::filesystem::read_symlink("/proc/self/exe"));
    command.insert(command.end(), arguments.begin(), arguments.end());
    start_programs([&] { run_valgrind(std::move(command)); });

    std::vector<double> totals;
    read_callgrind_profile(dumps, [&](const CallgrindPart& part) {
        if (part.trigger == counted_loop_options().back()) {
            totals.push_back(total_of(part.instructions));
        }
    });
    if (totals.empty() && !units.empty()) {
        throw std::runtime_error{
            "Callgrind counted nothing. Is the program stripped of its symbols?"};
    }
    if (totals.size() != 2 * units.size()) {
        throw std::runtime_error{
            fmt::format("the program selected {} rows under Callgrind, and {} outside it",
                        totals.size() / 2, units.size())};
    }
    std::vector<double> added;
    added.reserve(units.size());
    for (std::size_t trial = 0; trial < units.size(); ++trial) {
        added.push_back((totals[2 * trial + 1] - totals[2 * trial]) /
                        units_under_callgrind(units[trial]));
    }
    return added;
}

}  // namespace tare::harness
