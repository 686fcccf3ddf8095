#pragma once

namespace tare::harness {

// Of both commands.
inline constexpr int exit_ok = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

}  // namespace tare::harness
