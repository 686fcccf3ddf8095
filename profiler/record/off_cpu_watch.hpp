#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

/// Lets the sampler see how long another thread was off the CPU. The thread's CPU clock gives that
/// time exactly, and it is handed out only to samples that find the thread not running. Where the
/// sampler takes the thread's own core, that is every sample.
class OffCpuWatch {
public:
    struct Wait {
        std::int64_t length_ns = 0;
        /// It continues a wait that the sample before found, and so belongs to that one's range.
        bool began_earlier = false;
    };

    void watch_this_thread() noexcept {
        *this = {};
        pthread_getcpuclockid(pthread_self(), &clock_);
    }

    /// The time to charge for this sample. The thread must not have exited.
    Wait look(Ticks now_ns) noexcept {
        const Ticks cpu_ns = read_posix_clock(clock_);
        const Ticks earlier_cpu_ns = std::exchange(cpu_ns_, cpu_ns);
        const auto length_ns = static_cast<std::int64_t>(now_ns - std::exchange(wall_ns_, now_ns));
        const auto off_ns = static_cast<std::int64_t>(now_ns - cpu_ns);
        // Time that no sample has claimed for long was no wait of the range that comes next.
        constexpr std::int64_t most_samples_owed = 16;
        charged_ns_ = earlier_cpu_ns == 0
                          ? off_ns
                          : std::max(charged_ns_, off_ns - most_samples_owed * length_ns);
        const std::int64_t owed_ns = off_ns - charged_ns_;
        const bool was_waiting = std::exchange(is_waiting_, false);
        // The two clocks are read a moment apart, so a little may seem owed at any time.
        if (owed_ns <= length_ns / 32) {
            return {};
        }
        const bool is_running = cpu_ns != earlier_cpu_ns && read_posix_clock(clock_) != cpu_ns;
        if (is_running && !was_waiting) {
            return {};
        }
        charged_ns_ = off_ns;
        is_waiting_ =
            !is_running && 2 * static_cast<std::int64_t>(cpu_ns - earlier_cpu_ns) < length_ns;
        return {owed_ns, was_waiting};
    }

private:
    clockid_t clock_ = CLOCK_MONOTONIC;  // By this one, no thread ever waits.
    // As of the latest look.
    Ticks cpu_ns_ = 0;
    Ticks wall_ns_ = 0;
    bool is_waiting_ = false;
    /// The wall clock's lead over the CPU clock, as far as it has been handed out.
    std::int64_t charged_ns_ = 0;
};

}  // namespace tare::detail
