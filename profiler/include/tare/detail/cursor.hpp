#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include <tare/detail/atomic.hpp>
#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>

// Initial-exec spares plug-ins a call to __tls_get_addr for each event. nvcc does not take the
// attribute, and would only warn.
#ifdef __NVCC__
#define TARE_DETAIL_INITIAL_EXEC
#else
#define TARE_DETAIL_INITIAL_EXEC __attribute__((tls_model("initial-exec")))
#endif

namespace tare::detail {

struct Session;

/// Numbers each recording, so that a scope can tell whether its own is still the one running. A
/// recording that resumes after a pause gets a new number.
using Epoch = std::uint32_t;
inline constexpr Epoch off = 0;

/// A thread's position in its stack of open ranges. The upper half numbers the thread's joining of
/// a recording.
/// The lower half starts in its middle, and goes up with each beginning and down with each end. So
/// a scope is the innermost range of this very thread if the value is as its beginning left it.
using Nesting = std::uint64_t;
inline constexpr Nesting no_scope = 0;
/// Set while the thread's recording reads the hot path's own clock. A scope has that in a register,
/// so its end can go to the fence without waiting for any load.
inline constexpr Nesting own_clock_tag = Nesting{1} << 63U;

/// An event that comes this many ticks after its cursor's base takes the cold path, which so learns
/// of every stall. It is at most max_value + 1.
using TimeLimit = Atomic<Word>;

/// What all threads share of one recorder. It has a cache line to itself, as every event reads it.
/// While it records into a file, a child process finds it all zeros, and so records nothing, until
/// a fork handler restores it.
struct alignas(64) Channel {
    Atomic<Epoch> epoch{off};
    /// Spares dropped events the lock. Relaxed: a stale value costs one lock or one more drop.
    Atomic<bool> full;
    /// The number of the running recording's first joining. The epoch's release store publishes it.
    Atomic<std::uint32_t> first_joining;
    /// All ones if the running recording reads the hot path's own clock, and otherwise 0. Relaxed:
    /// a stale value sends one event down the cold path.
    Atomic<std::uint64_t> own_clock_mask;
    /// It is 0 in a child of clone(). That child inherits its cursor and its open scopes but not
    /// their block, so their ends must fail too.
    TimeLimit end_of_values;
    /// Names the recording from its start to its stop, also while it is paused. For a recording
    /// that cannot be paused, it equals the epoch.
    Atomic<Epoch> session_id{off};
    Session* session = nullptr;  ///< Guarded by the session lock.
};

/// The part of a Writer that inlined code reads. The rest is private to libtare.
struct WriterHead {
    void* side_store = nullptr;
    Epoch epoch = off;          ///< The recording that it joined last.
    bool has_back_end = false;  ///< The recording samples, forwards, or times ranges on a device.
};

/// While a thread is sampled, its cursor has no room, and `next` holds the address of its
/// CallTreeCursor plus this. Static TLS has no word to spare for that.
inline constexpr std::uintptr_t sampling_tag = 1;
/// Likewise, `next` holds this while a forwarder has ranges of the thread open.
inline constexpr std::uintptr_t forwarding_tag = 2;

/// One thread's write position in one channel. It holds only what the hot path needs, because it
/// lies in static TLS, of which a library that is loaded late finds little left.
struct Cursor {
    /// Words before this are complete: a release store publishes each event to the stopper.
    Atomic<Word*> next;
    /// The address at which the room ends, or 0 to send every event down the cold path. It is
    /// negated while a recording uses the unordered clock, so the default's test for room also
    /// chooses the clock. Relaxed: a writer that misses the stopper's 0 adds an unread event to a
    /// block that it still holds.
    Atomic<std::int64_t> limit;
    Ticks base = 0;  ///< The thread's latest tick event, from which later events count.
    WriterHead* writer = nullptr;  ///< Null until the thread first records in the channel.
    /// Only its thread uses it. It is an Atomic for the instructions that fold a load into its use.
    Atomic<Nesting> nesting;

    /// The address at which the room ends, whatever the clock, or 0.
    [[nodiscard, gnu::always_inline]] std::uintptr_t end_of_room() const noexcept {
        return static_cast<std::uintptr_t>(__builtin_llabs(limit.load_relaxed()));
    }
    /// The recording that it joined last.
    [[nodiscard]] Epoch epoch() const noexcept { return writer != nullptr ? writer->epoch : off; }
};

/// A cursor of a channel that is made at run time.
struct ChannelCursor : Cursor {
    Channel* channel = nullptr;
};

// No destructor means no guard on access, and a cursor that works while its thread exits.
static_assert(std::is_trivially_destructible_v<Cursor>);

/// The cold path: joins the recording, refills, reads the clock and writes the header as needed.
/// Returns where the payload goes, or null if the event is not to be recorded.
Word* reserve(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind,
              std::size_t payload_words) noexcept;

/// Whether the end of the scope that `began` is to be recorded on this thread. It counts one that
/// is not the thread's innermost range.
bool admit_end_of_scope(Channel& channel, Cursor& cursor, Epoch running, Nesting began) noexcept;

/// What a back end gets to see of an event.
struct BackEndEvent {
    std::string_view name{};
    Link link{};
    bool is_backward = false;
    NameId name_id = 0;        ///< 0 unless the name is interned.
    bool is_range_id = false;  ///< Any other attachment is a kernel call's.
};

/// After each event of a cursor that has a back end, whether or not it was `recorded`.
void tell_back_end(Cursor& cursor, Epoch epoch, Kind kind, const BackEndEvent& event,
                   bool recorded) noexcept;

/// Ends all that the forwarder has open on this thread. Another tool's stack must not be left
/// unbalanced by a stop.
void close_forwarded(Cursor& cursor) noexcept;

}  // namespace tare::detail
