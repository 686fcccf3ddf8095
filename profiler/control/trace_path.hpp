#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "profiler/control/own_name.hpp"

namespace tare::detail {

/// Other formats are converted from a `.tare` working file, named by adding this suffix.
inline constexpr const char* working_file_suffix = ".tare";

/// Where TARE_TRACE sends this process's trace. Children inherit the variable, so only the first
/// program that was given a name asks for the name itself.
class TracePath {
public:
    TracePath() = default;
    /// A relative `pattern` is resolved against the current directory, even if that changes later.
    explicit TracePath(std::string pattern);

    /// With the present process id and rank filled in.
    [[nodiscard]] std::filesystem::path as_given() const;
    [[nodiscard]] bool has_rank() const;

    /// Tells the programs that this one starts that the name is taken, unless it was so already.
    void claim();
    /// Whether the name is this process's own, and not an ancestor's.
    [[nodiscard]] bool is_owner() const;

    /// For the `.tare` file that the recording lives in.
    [[nodiscard]] NameRequest request() const;
    /// as_given(), with the process id added if an ancestor owns the name.
    [[nodiscard]] std::filesystem::path for_snapshots() const;

private:
    std::string pattern_;
    std::filesystem::path folder_;
    // As they were at claim().
    std::filesystem::path claimed_;
    pid_t claimer_ = 0;
    pid_t owner_ = 0;
    bool is_inherited_ = false;
};

}  // namespace tare::detail
