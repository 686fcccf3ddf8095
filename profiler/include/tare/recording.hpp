#pragma once

#include <cstdint>

#include <tare/trace.hpp>

namespace tare {

/// Both TSC clocks fall back to `monotonic` where the TSC cannot be trusted; the trace says so.
enum class Clock : std::uint8_t {
    tsc,         ///< The cheapest. The CPU may read it early, which shortens very short ranges.
    tsc_fenced,  ///< Waits for earlier instructions before each read.
    monotonic,   ///< CLOCK_MONOTONIC.
};

struct Options {
    Clock clock = Clock::tsc;
};

/// Records the ranges of every thread, from construction until stop().
class Recording {
public:
    /// Throws std::logic_error if another recording is running.
    explicit Recording(const Options& options = {});
    /// Stops, and discards what was recorded, unless stop() came first.
    ~Recording();

    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// Other threads may still be recording. Throws std::logic_error if already stopped.
    Trace stop();

private:
    std::uint32_t epoch_;
};

}  // namespace tare
