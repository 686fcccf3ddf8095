#include "profiler/control/whole_run.hpp"

#include <unistd.h>

#include <cstdlib>

#include <fmt/format.h>

#include <tare/detail/shipped.hpp>
#include <tare/rank.hpp>

#include "profiler/control/settings.hpp"
#include "profiler/control/signal_snapshots.hpp"
#include "profiler/formats/atomic_file.hpp"
#include "profiler/formats/trace_format.hpp"
#include "profiler/record/back_end.hpp"
#include "profiler/record/range_cost.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

struct WholeRun {
    std::atomic<Epoch> epoch{off};
    std::string pattern;
    std::filesystem::path folder;  ///< As it was at the start.
    pid_t process = 0;

    [[nodiscard]] std::filesystem::path path(pid_t of) const {
        return folder / expand_path(pattern, of, rank());
    }
};

Epoch start(const Options& options) {
    Setup setup = shipped_setup(with_environment(options), tsc_unavailable());
    if (options.mode != nullptr) {
        // A back end's calls are not calibrated, so such a trace states no cost.
        setup.clock_is_inline = false;
        options.mode->prepare(setup);
    } else {
        setup.range_cost_ns = measure_range_cost(setup);
    }
    return start_session(shipped_channel, setup);
}

/// Returns whether there was a recording to finish.
bool finish() noexcept {
    auto& run = immortal<WholeRun>();
    const Epoch epoch = run.epoch.exchange(off);
    if (epoch == off) {
        return false;
    }
    try {
        const Trace trace = make_trace(stop_session(shipped_channel, epoch));
        // A forked child has a file of its own only if the path holds the process id.
        if (getpid() == run.process || run.path(getpid()) != run.path(run.process)) {
            trace.save(run.path(getpid()));
            if (trace.dropped_ranges() > 0) {
                warn(fmt::format("{} lacks {} ranges. TARE_MEMORY_LIMIT sets how many are kept.",
                                 run.path(getpid()).string(), trace.dropped_ranges()));
            }
        }
    } catch (const std::exception& error) {
        warn(fmt::format("TARE_TRACE was not saved: {}", error.what()));
    }
    return true;
}

/// Returns whether it started.
bool start_whole_run(WholeRun& run, const char* pattern) noexcept {
    try {
        run.pattern = pattern;
        // Better to hear of a bad path now than after the run.
        format_of(run.path(run.process));
        check_writable(run.path(run.process));
        run.epoch = start({});
        return true;
    } catch (const std::exception& error) {
        warn(fmt::format("TARE_TRACE is ignored: {}", error.what()));
        return false;
    }
}

// The library is initialised before the program and finalised after it, so ranges in static
// constructors and destructors are recorded too.
[[gnu::constructor]] void begin_whole_run() noexcept {
    try {
        const char* const pattern = secure_getenv("TARE_TRACE");
        const bool wanted = pattern != nullptr && *pattern != '\0';
        const std::optional<int> signal = snapshot_signal();
        if (!wanted && !signal) {
            return;
        }
        auto& run = immortal<WholeRun>();
        std::error_code folder_is_gone;
        run.folder = std::filesystem::current_path(folder_is_gone);
        run.process = getpid();
        if (!wanted || !start_whole_run(run, pattern)) {
            run.pattern = "tare-%p.json";
        }
        // Whatever became of the trace: a signal with no handler would end the program.
        if (signal) {
            // Not expanded yet: the program may still set its rank.
            snapshot_on_signal(*signal, [] { return immortal<WholeRun>().path(getpid()); });
        }
    } catch (const std::exception& error) {
        warn(fmt::format("the environment's settings are ignored: {}", error.what()));
    }
}

[[gnu::destructor]] void end_whole_run() noexcept {
    finish_snapshots();
    finish();
}

}  // namespace

Epoch start_for_program(const Options& options) {
    if (finish()) {
        warn("the program started a recording of its own, so the one for TARE_TRACE ends here.");
    }
    return start(options);
}

void cancel_whole_run() noexcept {
    discard_session(shipped_channel, immortal<WholeRun>().epoch.exchange(off));
}

}  // namespace tare::detail
