#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "profiler/record/hook.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {

/// What a hook adds to one call, in ticks of the recording's clock: within the call's own range,
/// and in the range around it.
struct HookCost {
    double inside = 0;
    double outside = 0;
};

/// Takes the place of the recorder while a hook is probed, so that the probe's calls are timed and
/// not recorded.
class ProbeStamps {
public:
    /// With no clock it does nothing, which is next to what a sampled range does.
    constexpr explicit ProbeStamps(Ticks (*read_clock)() noexcept) noexcept
        : read_clock_{read_clock} {}

    void begin() noexcept { inside_ -= read_clock_ != nullptr ? read_clock_() : 0; }
    void end() noexcept { inside_ += read_clock_ != nullptr ? read_clock_() : 0; }
    /// The sum of the ticks from each beginning to its end.
    [[nodiscard]] Ticks inside() const noexcept { return inside_; }

private:
    Ticks (*read_clock_)() noexcept;
    Ticks inside_ = 0;
};

/// Calibrates a hook on the calling thread, in the program's recording.
class HookMeter {
public:
    /// How many empty calls a probe makes.
    static constexpr int probe_calls = 32;

    /// Nothing, unless the thread has joined a recording whose times are corrected.
    static std::optional<HookMeter> of_this_thread() noexcept;

    [[nodiscard]] Ticks now() const noexcept { return writer_->read_clock(); }

    /// The ticks that `run` takes, unless the machine interrupts it.
    [[nodiscard]] double ticks_of(auto run) const {
        return undisturbed([&] { return Timing{time_once(run), 0}; }).whole;
    }

    /// `run` makes the calls of a probe, for which the hook calls the ProbeStamps that it is given.
    /// With no hook those calls take `unhooked_ticks`.
    [[nodiscard]] HookCost cost_of(auto run, double unhooked_ticks) const {
        const auto time_with = [&](Ticks (*read_clock)() noexcept) {
            return undisturbed([&] {
                ProbeStamps stamps{read_clock};
                const double whole = time_once([&] { run(stamps); });
                return Timing{whole, static_cast<double>(stamps.inside())};
            });
        };
        // The reads stand for tare's own events, which have a calibration of their own.
        const double reads = ticks_of_reads();
        const Timing stamped = time_with(writer_->read_clock);
        const double added = std::max(1.0, stamped.whole - 2 * reads - unhooked_ticks);
        const double inside_share = std::clamp((stamped.inside - reads) / added, 0.0, 1.0);
        const double cost =
            (is_sampled() ? std::max(0.0, time_with(nullptr).whole - unhooked_ticks) : added) /
            probe_calls;
        return {cost * inside_share, cost * (1 - inside_share)};
    }

    /// The cost holds for this thread's ranges from now on.
    void record(Hook hook, HookCost cost) const noexcept;
    /// So many of the ticks that end now went to calibrating.
    void record_own_time(Ticks ticks) const noexcept;

private:
    struct Timing {
        double whole;
        double inside;
    };

    explicit HookMeter(const Writer& writer) noexcept : writer_{&writer} {}

    [[nodiscard]] bool is_sampled() const noexcept { return writer_->tree != nullptr; }
    /// Of one read of the clock for each call of a probe.
    [[nodiscard]] double ticks_of_reads() const noexcept;

    double time_once(auto run) const {
        const Ticks start = now();
        run();
        return static_cast<double>(now() - start);
    }

    /// The median of three. The first run has cold caches, and any may be interrupted.
    static Timing undisturbed(auto time) {
        std::array<Timing, 3> timings{time(), time(), time()};
        std::ranges::sort(timings, {}, &Timing::whole);
        return timings[1];
    }

    const Writer* writer_;
};

}  // namespace tare::detail
