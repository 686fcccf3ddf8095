#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profiler/model/plain_names.hpp"

namespace tare::detail {

/// The few names that `typed` most likely stands for, the likeliest first. Letter case does not
/// count, and a name that holds `typed` is as near as one with a single slip.
std::vector<std::string> nearest_names(std::string_view typed, const PlainNames& names);

}  // namespace tare::detail
