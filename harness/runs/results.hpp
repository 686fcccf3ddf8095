#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// Reads Google Benchmark's JSON or CSV. Throws std::runtime_error with the place and the likely
/// cause.
Results parse_results(std::string_view text);

/// The same, and errors and warnings begin with the path.
Results read_results(const std::filesystem::path& path);

/// One file, or each `.json` and `.csv` file of a folder.
std::vector<Results> read_processes(const std::filesystem::path& path);

/// Each throws std::runtime_error unless the processes agree in that.
void require_one_machine(const std::vector<Results>& processes);
void require_one_commit(const std::vector<Results>& processes);

/// Brings a stored run of any format up to the present one, and removes nothing from it. No code
/// past the readers knows of another format. Throws std::runtime_error for a newer format.
void migrate(Results& results);

}  // namespace tare::harness
