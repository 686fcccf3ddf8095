#pragma once

#include <cstdint>

#include <tare/detail/cursor.hpp>
#include <tare/detail/label.hpp>

#include "profiler/record/thread_identity.hpp"

namespace tare::detail {

struct Writer;

struct RankAndDevice {
    int rank = -1;    ///< If negative, the process's.
    int device = -1;  ///< Negative for the CPU.
};

/// A thread's kernel calls. Only kernels/ reads it.
struct KernelThread {
    /// The depth belongs to one recording, so that none inherits a call that was left open.
    Epoch epoch = off;
    std::uint32_t depth = 0;
    NameId name = 0;
    RankAndDevice rank_and_device;
    TimeLimit time_limit;  ///< A copy of that recording's.
};

/// All that libtare keeps for a thread beyond its cursors. It is not in TLS, which is scarce, and
/// not on the heap, since the host's allocator may hold a range.
struct ThreadState {
    /// Its name is empty unless the program gave one.
    ThreadIdentity identity;
    std::int64_t sequence_numbers_drawn = 0;
    KernelThread kernels;
    Writer* writers = nullptr;
    const char* last_error = "";  ///< For tare_last_error(). It is interned.
};

/// The address of this thread's state, or else one of the two values below.
extern constinit thread_local std::uintptr_t thread_state_address TARE_DETAIL_INITIAL_EXEC;
inline constexpr std::uintptr_t has_no_state_yet = 0;
inline constexpr std::uintptr_t has_exited = 1;

[[gnu::cold]] ThreadState* make_thread_state() noexcept;

/// Null if it has none.
inline ThreadState* existing_thread_state() noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a flag beside a pointer would take 8 more bytes.
    return thread_state_address > has_exited ? reinterpret_cast<ThreadState*>(thread_state_address)
                                             : nullptr;
}

/// Null if there is no memory for it, or the thread is too far into its exit.
inline ThreadState* this_thread_state() noexcept {
    ThreadState* const state = existing_thread_state();
    return state != nullptr ? state : make_thread_state();
}

}  // namespace tare::detail
