#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "harness/history/stored_formats.hpp"

namespace tare::harness {

/// A history's folder. Each file is named by what it holds and appears whole, so jobs need no lock,
/// and copies of the folder merge without conflict.
class Store {
public:
    explicit Store(std::filesystem::path folder) : folder_{std::move(folder)} {}

    /// Returns false if the run is already stored for this commit.
    [[nodiscard]] bool add(const Record& record) const;
    void add(const Acceptance& acceptance) const;

    /// The records of one commit come together. Each damaged file adds a warning. Throws
    /// std::runtime_error if none is sound.
    void read_records(const std::function<void(Record)>& take,
                      std::vector<std::string>& warnings) const;
    std::vector<Acceptance> read_acceptances(std::vector<std::string>& warnings) const;

private:
    std::filesystem::path folder_;
};

}  // namespace tare::harness
