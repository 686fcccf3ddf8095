#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tare::harness {

/// A limit on one counter.
struct Budget {
    /// A benchmark's name, or its leading parts up to a slash.
    std::string name;
    std::string counter;
    double max;
    /// The only CPU that it holds on, as machine_of() gives it. Empty if it holds on all.
    std::string cpu_model{};
};

/// Throws std::runtime_error with the path and the place.
std::vector<Budget> read_budgets(const std::filesystem::path& path);

}  // namespace tare::harness
