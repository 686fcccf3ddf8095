#pragma once

#include <cstddef>

namespace tare::harness {

/// Stands in for Tracy's capture program, which is not packaged. A thread connects to this
/// process's client and throws its stream away, which is the least that a capture can cost.
///
/// It brings up the loopback of the network namespace, which network_guard.cpp has found to be this
/// process's own. Throws std::runtime_error if the client does not welcome it.
void attach_tracy_capture();

std::size_t bytes_captured_from_tracy();

}  // namespace tare::harness
