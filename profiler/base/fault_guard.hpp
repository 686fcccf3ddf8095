#pragma once

#include <atomic>
#include <cstddef>
#include <span>

/// A mapped file raises SIGBUS where it has been truncated, or where its disk fails or has no room.
/// tare's handler then replaces that mapping with zeroed memory, and the access resumes. It passes
/// every other SIGBUS to whatever the host has installed.
namespace tare::detail {

/// A fault in `mapping` will set `has_faulted`. Returns false if too many are guarded already.
bool guard_mapping(std::span<std::byte> mapping, std::atomic<bool>& has_faulted) noexcept;

/// Replaces a guarded mapping with zeroed memory, even while other threads use it.
/// That memory must never be unmapped. Returns false if the file is still mapped there.
bool detach_mapping(std::span<std::byte> mapping) noexcept;

/// The host may have replaced the handler, or blocked the signal in the calling thread. This puts
/// the handler in front of the host's again, and unblocks the signal.
void renew_fault_guard() noexcept;

}  // namespace tare::detail
