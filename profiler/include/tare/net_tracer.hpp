#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tare/detail/net_recorder.hpp>
#include <tare/ranges.hpp>
#include <tare/recording.hpp>

/// Traces some iterations of a net whose operators run on many threads.
namespace tare {

class NetTracer;

namespace detail {
class NetTracerState;
struct Untraced {};
NetTracerState* state_of(NetTracer& tracer) noexcept;
}  // namespace detail

struct NetOperator {
    std::string type;
    std::vector<std::string> inputs{};
    std::vector<std::string> outputs{};
    int device_type = 0;             ///< 0 is the CPU.
    std::optional<int> device_id{};  ///< On the CPU, the NUMA node that it is pinned to.
};

enum class NetSampling : std::uint8_t { every_k_iterations, global_timeslice };

/// A period of 0 means never. Unset options come from the environment.
struct NetTracerOptions {
    /// Traces the net whatever its name.
    bool enabled = false;
    /// Otherwise, the names to trace, with commas between: TARE_NET_NAMES, or else none.
    std::optional<std::string> names{};
    /// TARE_NET_FOLDER, or else the temporary folder. `%r` is the rank and `%p` the process id.
    std::optional<std::filesystem::path> folder{};
    NetSampling sampling = NetSampling::every_k_iterations;
    std::optional<std::int64_t> trace_every_nth{};  ///< TARE_NET_TRACE_NTH, or else 100.
    std::optional<std::int64_t> dump_every_nth{};   ///< TARE_NET_DUMP_NTH, or else 10,000.
    std::chrono::milliseconds trace_every{120'000};
    std::chrono::milliseconds trace_for{1000};
    /// Writes whole microseconds, moved apart so that no event has a length of zero.
    bool linearize = false;
    /// The clock, and the limit on what is held between dumps. It may have no `mode`.
    Options recording{};
};

/// Any thread may record events at any time. One thread at a time calls the member functions.
class NetTracer {
public:
    /// A net that is not to be traced gets a tracer that does nothing. Throws
    /// std::invalid_argument for a negative period or a mode.
    NetTracer(std::string_view net_name, std::vector<NetOperator> operators,
              const NetTracerOptions& options = {});
    NetTracer(const NetTracer&) = delete;
    NetTracer& operator=(const NetTracer&) = delete;
    /// Finishes, and names on standard error what could not be written.
    ~NetTracer();

    /// Call it before each run of the net. Returns whether the run is traced. A dump that is due
    /// is written by another thread.
    bool start_iteration() noexcept {
        const std::int64_t started = iteration() + 1;
        iteration_.store(started, std::memory_order_relaxed);
        // A small net has few events to share the cost of a call and its divisions.
        return started >= next_to_decide_ && decide(started);
    }
    /// The latest iteration that was started, counted from 0.
    [[nodiscard]] std::int64_t iteration() const noexcept {
        return iteration_.load(std::memory_order_relaxed);
    }
    [[nodiscard]] bool is_tracing() const noexcept { return traced() != detail::off; }

    /// Stops tracing, makes the final dump, and waits for them all. Throws std::runtime_error if a
    /// file cannot be written; its events are kept for another call.
    void finish();

private:
    friend class NetEventGuard;
    friend detail::NetTracerState* detail::state_of(NetTracer& tracer) noexcept;

    [[nodiscard]] detail::Epoch traced() const noexcept {
        return traced_.load(std::memory_order_acquire);
    }

    bool decide(std::int64_t iteration) noexcept;

    /// No iteration before this one is traced or dumps.
    std::int64_t next_to_decide_ = 0;
    std::atomic<detail::Epoch> traced_{detail::off};
    std::atomic<std::int64_t> iteration_{-1};
    std::unique_ptr<detail::NetTracerState> state_;
};

/// An event from here to the end of the scope, if the iteration is traced.
class NetEventGuard {
public:
    // NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): see the members.
    explicit NetEventGuard(detail::Untraced /*for the macro*/) noexcept {}
    [[gnu::always_inline]] NetEventGuard(const NetTracer& tracer, const NetEvent& event) noexcept
        : outer_{detail::net_thread.innermost}, began_{tracer.traced()}, is_cancelled_{false} {
        if (began_ == detail::off) {
            return;
        }
        detail::ChannelCursor* const last = detail::net_thread.writing;
        cursor_ = last != nullptr && last->writer->epoch == began_ ? last : switch_to(tracer);
        if (cursor_ != nullptr) [[likely]] {
            detail::net_thread.innermost = this;
            detail::NetRecorder::emit<detail::Kind::begin, detail::NetFields>(began_, event);
        }
    }
    NetEventGuard(const NetEventGuard&) = delete;
    NetEventGuard& operator=(const NetEventGuard&) = delete;
    [[gnu::always_inline]] ~NetEventGuard() {
        if (cursor_ == nullptr) [[likely]] {
            return;
        }
        detail::net_thread.innermost = outer_;
        if (is_cancelled_ || cursor_ != detail::net_thread.writing) [[unlikely]] {
            end_slowly();
        } else {
            detail::NetRecorder::pop_in(began_);
        }
    }

    /// This thread's innermost guard that is recording, or null.
    static const NetEventGuard* current() noexcept { return detail::net_thread.innermost; }
    /// Leaves this event out of the dump. Those inside it stay.
    void cancel() const noexcept { is_cancelled_ = true; }

private:
    /// Returns this thread's cursor for the tracer, or counts the event as dropped.
    static detail::ChannelCursor* switch_to(const NetTracer& tracer) noexcept;
    void end_slowly() noexcept;

    detail::ChannelCursor* cursor_ = nullptr;
    // Unset in a guard that was made empty, so that an event that is not traced stores one word.
    const NetEventGuard* outer_;
    detail::Epoch began_;
    mutable bool is_cancelled_;
};

}  // namespace tare

#ifdef TARE_DISABLE
#define TARE_NET_EVENT_IF(condition, tracer, ...) \
    static_cast<void>(                            \
        sizeof((condition) && (tracer).is_tracing() && ::tare::NetEvent{__VA_ARGS__}.op))
#else
/// A NetEventGuard for the rest of the scope. The condition and the fields, such as `.op = 3`, are
/// evaluated only in a traced iteration; `tracer` is then evaluated twice.
#define TARE_NET_EVENT_IF(condition, tracer, ...)                            \
    const ::tare::NetEventGuard TARE_DETAIL_UNIQUE(tare_net_event_) =        \
        __builtin_expect((tracer).is_tracing() && (condition), false)        \
            ? ::tare::NetEventGuard{(tracer), ::tare::NetEvent{__VA_ARGS__}} \
            : ::tare::NetEventGuard(::tare::detail::Untraced{})
#endif
#define TARE_NET_EVENT(tracer, ...) TARE_NET_EVENT_IF(true, tracer, __VA_ARGS__)
