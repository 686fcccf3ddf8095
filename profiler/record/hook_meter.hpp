#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "profiler/record/hook.hpp"
#include "profiler/record/hook_path.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {

/// What a hook adds to one call, in ticks of the recording's clock: within the call's own range,
/// and in the range around it.
struct HookCost {
    double inside = 0;
    double outside = 0;
};

/// Calibrates a hook on the calling thread, in the program's recording.
class HookMeter {
public:
    /// Nothing, unless the thread has joined a recording whose times are corrected.
    static std::optional<HookMeter> of_this_thread() noexcept;

    [[nodiscard]] Ticks now() const noexcept { return writer_->read_clock(); }

    /// The ticks that `run` takes, unless the machine interrupts it.
    [[nodiscard]] double ticks_of(auto run) const {
        return undisturbed([&] { return Timing{time_once(run), 0}; }).whole;
    }

    /// `run` makes the calls of a probe, which the hook records in `probe`. With no hook those
    /// calls take `unhooked_ticks`.
    [[nodiscard]] HookCost cost_of(auto run, ProbeRecording& probe, double unhooked_ticks) const {
        const Timing stamped = undisturbed([&] {
            probe.read_stamps(writer_->read_clock);
            const double whole = time_once(run);
            return Timing{whole, static_cast<double>(probe.inside())};
        });
        const Timing real = undisturbed([&] {
            imitate_recording(probe);
            return Timing{time_once(run), 0};
        });
        return divide(real.whole - unhooked_ticks,
                      {stamped.whole - unhooked_ticks, stamped.inside});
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
    void imitate_recording(ProbeRecording& probe) const noexcept;
    /// From what the hook adds to a probe, as it really records and with stamps in place of that.
    [[nodiscard]] HookCost divide(double added, Timing stamped) const noexcept;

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
