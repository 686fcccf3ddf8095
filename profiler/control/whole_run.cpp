#include "profiler/control/whole_run.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include <tare/detail/shipped.hpp>

#include "profiler/base/atomic_file.hpp"
#include "profiler/control/checkpoints.hpp"
#include "profiler/control/parts.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/control/signal_snapshots.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/control/trace_path.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

struct WholeRun {
    std::atomic<Epoch> epoch{off};
    TracePath path;
    /// For snapshots, if TARE_TRACE gives them no name.
    std::optional<TracePath> spare_path;
    /// Null if the recording is kept in memory.
    TraceStream* stream = nullptr;
    Checkpoints checkpoints;
    /// It is for `tare record`, and not for TARE_TRACE.
    bool is_part = false;
};

Epoch start(Options options) {
    if (options.mode == nullptr) {
        options.mode = mode_from_environment();
    }
    return start_session(shipped_channel,
                         shipped_setup(with_environment(options), tsc_unavailable()));
}

/// Returns the file, or nothing if there is none.
std::filesystem::path save(WholeRun& run, Epoch epoch) {
    run.checkpoints.stop();
    const std::shared_ptr<const RecordedBlocks> blocks = stop_session(shipped_channel, epoch);
    if ((run.is_part || run.path.own() != run.path.as_given()) && blocks->pieces.empty() &&
        blocks->counted_threads.empty()) {
        return {};
    }
    std::filesystem::path path = run.path.save_as_own(make_trace(blocks));
    if (const std::uint64_t dropped = blocks->progress.losses.ranges; dropped > 0) {
        warn(fmt::format("{} lacks {} ranges. TARE_MEMORY_LIMIT sets how many are kept.",
                         path.string(), dropped));
    }
    return path;
}

/// The same, of a stream.
std::filesystem::path finish_stream(const WholeRun& run) {
    StreamOutcome outcome = run.stream->finish(run.path.is_first());
    // The program may have set its rank since the file was named.
    if (const std::filesystem::path wanted = run.path.as_given();
        !outcome.path.empty() && run.path.has_changed() && outcome.path != wanted &&
        wanted == run.path.own()) {
        rename(std::exchange(outcome.path, wanted), wanted);
    }
    if (outcome.dropped_ranges > 0 && !outcome.has_warned) {
        warn(fmt::format(
            "{} lacks {} ranges. TARE_MEMORY_LIMIT sets how many it holds that are not packed yet.",
            outcome.path.string(), outcome.dropped_ranges));
    }
    return outcome.path;
}

/// Returns whether there was a recording for TARE_TRACE to finish.
bool finish() noexcept {
    auto& run = immortal<WholeRun>();
    const Epoch epoch = run.epoch.exchange(off);
    if (epoch == off) {
        return false;
    }
    if (run.is_part && run.stream != nullptr) {
        finish_part(*run.stream);
        return false;
    }
    try {
        const std::filesystem::path path =
            run.stream != nullptr ? finish_stream(run) : save(run, epoch);
        if (std::error_code absent; !path.empty() && path != run.path.as_given() &&
                                    !equivalent(path, run.path.as_given(), absent)) {
            warn(fmt::format("{} is another process's trace, so this one's is {}.",
                             run.path.as_given().filename().string(), path.string()));
        }
    } catch (const std::exception& error) {
        warn(fmt::format("{} was not saved: {}", run.is_part ? "the profile" : "TARE_TRACE",
                         error.what()));
    }
    return !run.is_part;
}

void start_stream(WholeRun& run, StreamOptions options) {
    run.stream = &TraceStream::start(shipped_channel, stream_setup(with_environment({})),
                                     std::move(options));
    run.epoch = run.stream->epoch();
}

void start_part(WholeRun& run, const std::string& prefix) {
    run.is_part = true;
    if (mode_from_environment() == nullptr) {
        start_stream(run, options_for_part(prefix));
        return;
    }
    run.path = TracePath{pattern_for_part(prefix)};
    run.path.claim();
    run.epoch = start({});
    run.checkpoints.start(run.epoch, run.path);
}

/// Returns whether it started.
bool start_whole_run(WholeRun& run, const char* pattern) noexcept {
    try {
        run.path = TracePath{pattern};
        const std::filesystem::path path = run.path.as_given();
        // Better to hear of a bad path now than after the run.
        const bool is_native = format_of(path).write == write_native_trace;
        check_writable(path);
        run.path.claim();
        // A pipe or a device can be neither mapped nor written twice.
        const bool outlives_process = is_native && (!exists(path) || is_regular_file(path));
        if (outlives_process && mode_from_environment() == nullptr) {
            start_stream(run, {.names = [] { return immortal<WholeRun>().path.names_to_try(); }});
        } else {
            run.epoch = start({});
            if (outlives_process) {
                run.checkpoints.start(run.epoch, run.path);
            }
        }
        return true;
    } catch (const std::exception& error) {
        warn(fmt::format("TARE_TRACE is ignored: {}", error.what()));
        return false;
    }
}

// The library is initialised before the program and finalised after it, so ranges in static
// constructors and destructors are recorded too. In a static program, the priority sees to that.
[[gnu::constructor(102)]] void begin_whole_run() noexcept {
    try {
        const char* const pattern = secure_getenv("TARE_TRACE");
        const bool wanted = pattern != nullptr && *pattern != '\0';
        const std::optional<int> signal = snapshot_signal();
        auto& run = immortal<WholeRun>();
        if (const std::string prefix = read_text_setting(parts_prefix_variable);
            !wanted && !prefix.empty()) {
            start_part(run, prefix);
        }
        if (!wanted && !signal) {
            return;
        }
        if (!wanted || !start_whole_run(run, pattern)) {
            run.spare_path = TracePath{"tare-%p.json"};
        }
        // Whatever became of the trace: a signal with no handler would end the program.
        if (signal) {
            // Not expanded yet: the program may still set its rank.
            snapshot_on_signal(*signal, [] {
                const auto& own = immortal<WholeRun>();
                return (own.spare_path ? *own.spare_path : own.path).for_snapshots();
            });
        }
    } catch (const std::exception& error) {
        warn(fmt::format("the environment's settings are ignored: {}", error.what()));
    }
}

[[gnu::destructor(102)]] void end_whole_run() noexcept {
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
    auto& run = immortal<WholeRun>();
    run.checkpoints.stop();
    run.path.give_up_claim();
    if (const Epoch epoch = run.epoch.exchange(off); epoch != off && run.stream != nullptr) {
        run.stream->cancel();
    } else {
        discard_session(shipped_channel, epoch);
    }
}

}  // namespace tare::detail
