#pragma once

#include <optional>

#include <tare/rank.hpp>

namespace tare::detail {

/// Absent if neither the program nor a launcher has given one.
std::optional<int> known_rank() noexcept;

}  // namespace tare::detail
