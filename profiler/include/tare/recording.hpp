#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <tare/trace.hpp>

namespace tare {

namespace detail {
class BackEnd;
}

/// What a recording does other than trace ranges on the CPU: sampling_mode(), cuda_mode(),
/// nvtx_mode(), or nothing. Treat it as opaque, since its type may change.
using Mode = std::shared_ptr<const detail::BackEnd>;

/// Ranges count themselves and read no clock, while another thread samples where they are. Counts
/// are exact, times are estimates, and there is no timeline.
Mode sampling_mode();

/// Both TSC clocks fall back to `monotonic` where the TSC cannot be trusted; the trace says so.
enum class Clock : std::uint8_t {
    tsc,         ///< Half the cost, but short and memory-bound ranges come out wrong.
    tsc_fenced,  ///< Waits for earlier work before each read, and holds later work back.
    monotonic,   ///< CLOCK_MONOTONIC.
};

/// What happens at the memory limit. Either way, what is lost is counted.
enum class WhenFull : std::uint8_t {
    drop,         ///< Keeps the oldest events.
    keep_newest,  ///< A flight recorder.
};

struct Options {
    /// If absent, TARE_CLOCK, or else `tsc_fenced`.
    std::optional<Clock> clock{};
    /// Bytes of events; at least 256 KiB. If absent, TARE_MEMORY_LIMIT, or else 256 MiB, or
    /// 32 MiB of call paths in sampling mode, where Python's or PyTorch's hooks raise it to 512.
    std::optional<std::size_t> memory_limit{};
    /// If absent, TARE_WHEN_FULL, or else `drop`.
    std::optional<WhenFull> when_full{};
    /// If null, TARE_MODE, or else tracing.
    Mode mode{};
    /// Whether to read the threads' waits and page faults from the kernel. If absent,
    /// TARE_THREAD_USAGE, or else true.
    std::optional<bool> thread_usage{};
};

/// Names the calling thread in traces, with up to 63 bytes. By default it has the kernel's name.
void set_thread_name(std::string_view name) noexcept;

/// Records the ranges of every thread, from construction until stop().
class Recording {
public:
    /// Throws std::logic_error if another recording is running.
    explicit Recording(const Options& options = {});
    /// Stops, and discards what was recorded, unless stop() came first.
    ~Recording();

    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// Other threads may be recording during either call. Both throw std::logic_error after a stop.
    /// A snapshot is what has been recorded so far, open ranges included; the recording goes on.
    [[nodiscard]] Trace snapshot() const;
    Trace stop();

private:
    std::uint32_t epoch_;
};

}  // namespace tare
