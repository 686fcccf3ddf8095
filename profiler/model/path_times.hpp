#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profiler/model/calibration.hpp"
#include "profiler/model/path_tree.hpp"

/// The self time of each path of a tree. With a calibration, tare's own time is taken off.
namespace tare::detail {

/// As a summary with GroupBy::tree has them.
std::vector<std::int64_t> self_times(const std::vector<CallPath>& paths,
                                     const std::optional<Calibration>& calibration);

/// The same, but the paths of each name add up to its row in a summary by name. The two differ
/// where a path's overhead is put above its length: its time is then 0, and the excess comes off
/// the name's other paths.
std::vector<std::int64_t> self_times_as_by_name(const std::vector<CallPath>& paths,
                                                const std::optional<Calibration>& calibration);

}  // namespace tare::detail
