#pragma once

#include <span>

#include "harness/history/findings.hpp"

/// One line places the start of a drift only roughly, and a line that began during the drift cannot
/// place it at all. These functions pool the evidence of several lines.
namespace tare::harness {

/// Gives every machine's part of one drift the same start. A machine that saw little of the drift
/// may have taken it for a step.
void date_drifts_across_machines(std::span<Finding> of_series);

/// Moves drifts that began together to the start that their evidence gives, and returns that night.
std::size_t agree_on_start(std::span<Finding> drifts);

/// Makes the finding a drift whose first night is `night`.
void move_drift(Finding& finding, std::size_t night);

}  // namespace tare::harness
