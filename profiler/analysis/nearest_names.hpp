#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profiler/model/plain_names.hpp"

namespace tare::detail {

/// The few names closest to `typed`, closest first. Case is ignored, and a name that contains
/// `typed` counts as one edit away.
std::vector<std::string> nearest_names(std::string_view typed, const PlainNames& names);

}  // namespace tare::detail
