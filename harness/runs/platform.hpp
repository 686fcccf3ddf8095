#pragma once

#include <optional>
#include <string>

#include "harness/runs/context.hpp"

/// What a context says of where it was measured.
namespace tare::harness {

/// The CPU model. Google Benchmark records none, so for other programs it is the CPU count and the
/// caches. Empty if the context has neither.
std::string machine_of(const Context& context);

bool machines_differ(const Context& a, const Context& b);

/// Before 1.9.0 Google Benchmark divided a threaded benchmark's wall time by its threads.
std::optional<bool> divides_by_threads(const Context& context);

}  // namespace tare::harness
