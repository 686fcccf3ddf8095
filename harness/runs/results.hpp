#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// What one process of any Google Benchmark program reported.
struct Results {
    Context context;
    std::vector<Entry> entries;
    std::vector<std::string> warnings;
};

/// Reads the library's JSON or CSV. Throws std::runtime_error with the place and the likely cause.
Results parse_results(std::string_view text);

/// The same, and errors and warnings begin with the path.
Results read_results(const std::filesystem::path& path);

/// One file, or each `.json` and `.csv` file of a folder.
std::vector<Results> read_processes(const std::filesystem::path& path);

/// The rows of bench_profiler's processes, pooled. Throws std::runtime_error for other programs'.
Run run_of(const std::vector<Results>& processes);

/// Each throws std::runtime_error unless the processes agree in that.
void require_one_machine(const std::vector<Results>& processes);
void require_one_commit(const std::vector<Results>& processes);

/// run_of() after both of those, for a run that is shown under one heading.
Run one_run_of(const std::vector<Results>& processes);

/// read_processes() and then one_run_of(). Errors begin with the path.
Run read_run(const std::filesystem::path& path);

}  // namespace tare::harness
