#pragma once

namespace tare {

// The exit statuses of the tare command and of bench_profiler.
inline constexpr int exit_ok = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

}  // namespace tare
