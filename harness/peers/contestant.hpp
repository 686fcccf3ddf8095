#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/measure/attribution.hpp"

namespace tare::harness {

/// What one process of a contestant measured, and what was found in its output.
struct PassResult {
    /// The keys are those of job.hpp.
    Counters figures;
    /// Of an `accuracy` pass. Empty if the profiler's times cannot be read back.
    Attribution attribution{};
};

/// A profiler with its settings, run through contestants/contestant.sh. Each function throws
/// std::runtime_error with the script's last line if that fails.
struct Contestant {
    std::filesystem::path script;
    std::string name;

    /// Its version and settings.
    [[nodiscard]] std::string describe() const;

    /// Which of the passes `off`, `shapes`, `save` and `share` it has.
    [[nodiscard]] std::vector<std::string> more_passes() const;

    /// Makes one pass in a new folder, which goes away afterwards. With `_one_core` after the
    /// pass's name, all of its processes share one CPU.
    [[nodiscard]] PassResult run_pass(const std::string& pass, std::size_t ranges) const;
};

}  // namespace tare::harness
