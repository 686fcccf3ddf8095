#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/analysis/slowest.hpp"

namespace tare::cli {

/// At about 90 bytes each, that many events make the 256 MB at which chrome://tracing gives up.
inline constexpr std::uint64_t most_for_a_viewer = 2'800'000;

/// The shell command that cuts a call out of its traces, into a file that is not there yet.
std::string command_to_cut(const std::vector<std::string>& paths, const detail::SlowCall& call);

}  // namespace tare::cli
