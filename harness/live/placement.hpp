#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

/// Where a program happens to lie in memory can favour one side for as long as it stays there. To
/// move it for each pair makes that noise, which the interval then shows.
namespace tare::harness {

/// NAME=VALUE, of a random length. The environment's size sets where the stack lies, if addresses
/// are not randomised.
std::string padding_variable(std::mt19937& random);

/// The executables and libraries that only one side loads. Two copies of one file can differ by
/// several percent while they stay in the same physical pages.
class OwnFiles {
public:
    OwnFiles() = default;
    /// Takes each side's executables.
    explicit OwnFiles(const std::array<std::vector<std::string>, 2>& executables);

    void move(std::mt19937& random);

private:
    std::vector<std::string> paths_;
};

}  // namespace tare::harness
