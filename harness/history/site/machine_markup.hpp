#pragma once

#include <optional>
#include <string>

namespace tare::harness {

/// The attributes of an element that shows in the view of all machines, in one machine's, or in
/// both.
std::string view_attributes(bool is_for_all, std::optional<std::size_t> machine);

/// A short piece of the line with that index, for a legend.
std::string line_key(std::size_t index);

}  // namespace tare::harness
