#pragma once

#include <tare/detail/default_clock.hpp>
#include <tare/detail/recorder.hpp>
#include <tare/strategies/names/interned.hpp>

namespace tare::detail {

// Defined in the library, so that a program and its plug-ins share one profiler whatever their
// symbol visibility.
extern constinit OnOwnPages<Channel> shipped_channel_pages;
inline constexpr Channel& shipped_channel = shipped_channel_pages.value;
extern constinit thread_local Cursor shipped_cursor TARE_DETAIL_INITIAL_EXEC;

template <>
struct RecorderState<DefaultClock, InternedNames> {
    static constexpr bool follows_nesting = true;
    static constexpr bool notices_stalls = true;

    static Channel& channel() noexcept { return shipped_channel; }
    static Cursor& cursor() noexcept { return shipped_cursor; }
};

/// The configuration behind the public API.
using Shipped = Recorder<DefaultClock, InternedNames>;

/// For a call site's first use. The time that it takes is recorded as tare's own.
NameId intern_call_site(std::string_view text, const char* file, std::uint32_t line) noexcept;

}  // namespace tare::detail
