#pragma once

#include <string>
#include <vector>

#include <tare/summary.hpp>

namespace tare::detail {

/// What is missing from a summary, or may be wrong in it.
std::vector<std::string> warnings_of(const Summary& summary);

}  // namespace tare::detail
