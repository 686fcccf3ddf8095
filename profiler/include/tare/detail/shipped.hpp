#pragma once

#include <tare/detail/recorder.hpp>
#include <tare/strategies/clock/tsc.hpp>
#include <tare/strategies/names/interned.hpp>

namespace tare::detail {

// Defined in the library, so that a program and its plug-ins share one profiler whatever their
// symbol visibility. Initial-exec spares plug-ins a call to __tls_get_addr for each event.
extern constinit Channel shipped_channel;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Cursor shipped_cursor;

template <>
struct RecorderState<TscClock, InternedNames> {
    static Channel& channel() noexcept { return shipped_channel; }
    static Cursor& cursor() noexcept { return shipped_cursor; }
};

/// The configuration behind the public API.
using Shipped = Recorder<TscClock, InternedNames>;

}  // namespace tare::detail
