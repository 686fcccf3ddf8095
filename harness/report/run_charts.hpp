#pragma once

#include <string>

#include "harness/judge/judgement.hpp"

/// SVG files of one family on one scenario. Each is empty if no row has its figures.
namespace tare::harness {

/// A bar for each variant's overhead, with its interval.
std::string overhead_chart(const Run& run, const Group& group);

/// A line for each variant through the percentiles of its iterations.
std::string latency_chart(const Group& group);

/// A point for each variant, by its overhead and by how much of the profile it misattributes.
std::string accuracy_chart(const Group& group);

}  // namespace tare::harness
