#pragma once

namespace tare::detail {

/// Whether `calloc` or `operator new` is defined by code that links tare. A process's first range
/// may then come while that allocator holds its lock, when no thread can be started.
bool may_allocator_hold_ranges() noexcept;

}  // namespace tare::detail
