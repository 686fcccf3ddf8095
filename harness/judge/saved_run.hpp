#pragma once

#include <filesystem>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// pool_run(), for a run that is shown under one heading. Throws std::runtime_error unless the
/// processes are of one machine and one commit.
Run one_run_of(const std::vector<Results>& processes);

/// read_processes() and then one_run_of(). Errors begin with the path.
Run read_run(const std::filesystem::path& path);

}  // namespace tare::harness
