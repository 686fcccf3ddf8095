#pragma once

#include <array>
#include <random>
#include <vector>

#include "harness/live/program.hpp"

namespace tare::harness {

/// The base and the new program.
using Programs = std::array<Program, 2>;

/// One side's process of a pair, once it has ended.
struct Half {
    Results results{};
    double seconds = 0;
    bool was_late = false;
};

/// Runs each of `sides` on its own task, in one process. They take turns in random order.
std::array<Half, 2> run_by_turns(Programs& programs, const std::array<Task, 2>& tasks,
                                 std::vector<std::size_t> sides, std::mt19937& random);

/// The same for one task, and again if the machine kept either process off the CPU while it was
/// timed. The third pair is kept in any case.
std::array<Half, 2> run_undisturbed(Programs& programs, const Task& task,
                                    const std::vector<std::size_t>& sides, std::mt19937& random);

}  // namespace tare::harness
