#pragma once

#include <random>
#include <string>
#include <vector>

#include "harness/runs/results.hpp"
#include "harness/system/scratch_folder.hpp"

namespace tare::harness {

/// Any Google Benchmark executable.
class Program {
public:
    /// `arguments` go to every process, after ours. A process is killed after `most_seconds`.
    Program(const std::string& path, std::vector<std::string> arguments, double most_seconds);

    /// The names that `filter` selects. Throws std::runtime_error if it is no such program.
    std::vector<std::string> list(const std::string& filter);

    /// The executable and the shared libraries that it loads.
    std::vector<std::string> files();

    /// Runs `names` briefly in one fresh process. Each that it does not report has an error.
    Results run(const std::vector<std::string>& names, const std::vector<std::string>& more = {});

private:
    /// Returns how it failed, with its last words, or nothing.
    std::string launch(std::vector<std::string> flags);

    std::string path_;
    std::vector<std::string> arguments_;
    double most_seconds_;
    ScratchFolder folder_;
    std::mt19937 random_{std::random_device{}()};
};

}  // namespace tare::harness
