#pragma once

#include <random>
#include <string>
#include <vector>

namespace tare::harness {

/// Drops the files from the page cache and reads them in again, so that they lie in other physical
/// pages. It does nothing for a file that is in use, on tmpfs, or over 32 MiB.
void move_in_memory(const std::vector<std::string>& paths, std::mt19937& random) noexcept;

}  // namespace tare::harness
