#pragma once

#include <string_view>

#include "harness/measure/growth.hpp"
#include "harness/measure/profiler_adapter.hpp"

/// One pass of the leaderboard, in a process that has one profiler to itself.
namespace tare::harness {

/// Which pass to make: `empty`, `deep_wide`, `tails`, `accuracy`, `memory`, `off`, `shapes`,
/// `save` or `share`.
inline constexpr const char* pass_variable = "TARE_PEER_PASS";
/// At least how many ranges it is to have.
inline constexpr const char* ranges_variable = "TARE_PEER_RANGES";
/// The file in the working folder that gets the pass's figures, each on a line after its key.
inline constexpr const char* figures_file = "figures";

/// The keys of a pass's figures, beside those of the suite's counters.
namespace figure {
/// The measuring thread's CPU time in the loops that were timed.
inline constexpr const char* timed_cpu_ns = "timed_cpu_ns";
/// The CPU time of every process of the pass, from start to end.
inline constexpr const char* all_cpu_ns = "all_cpu_ns";
/// To files, or to a capture program.
inline constexpr const char* written_bytes = "written_bytes";
/// In a `save` pass: the time and the memory that it takes to stop and write a Chrome trace.
inline constexpr const char* save_ns = "save_ns";
inline constexpr const char* save_bytes = "save_bytes";
/// The ranges that are in the profiler's output, if they can be counted.
inline constexpr const char* recorded = "recorded";
/// In a `share` pass.
inline constexpr const char* samples = "samples";
/// A line for each round of the true times, with a time for each name.
inline constexpr const char* true_round = "truth";
/// A line for each name: its self time if the program can tell, its slot and its text.
inline constexpr const char* scored_name = "name";
}  // namespace figure

/// A profiler that takes numbers or functions, and not texts, tells names apart by this.
inline constexpr std::size_t name_slots = 64;
inline std::size_t slot_of(const Name& name) { return detail::label_of(name).id % name_slots; }

struct Job {
    Subject& subject;
    Loop single;
    Loop baseline;
    /// What the profiler has sent to a capture program, if it has one.
    std::size_t (*sent_bytes)() = nullptr;
    // For the passes that only some profilers have.
    Loop off = nullptr;
    Loop with_shapes = nullptr;
    void (*stop_and_save)(const char* path) = nullptr;
    /// A sampler interrupts any code, so it must be off while the baseline is timed.
    void (*switch_sampling)(bool is_on) = [](bool /*is_on*/) {};
};

bool is_pass(std::string_view kind);
/// Returns the process's exit status.
int run_job(const Job& job);

/// `Profiler` is written as profiler_adapter.hpp says. It may also have `sent_bytes()`, and a
/// `Baseline`: an adapter that makes the same calls with no profiler in them. For the passes `off`,
/// `shapes` and `save` it needs the probes `OffProbe` and `ShapesProbe`, and `stop_and_save(path)`.
/// A sampler has `switch_sampling(is_on)`.
template <class Profiler>
int run_job() {
    ProfilerSubject<Profiler> subject;
    // NOLINTNEXTLINE(misc-const-correctness): it is changed for some profilers.
    Job job{subject, &single_ranges<ProfilerProbe<Profiler>>,
            &scenarios::iterate<scenarios::NoProbe<>>};
    if constexpr (requires { typename Profiler::Baseline; }) {
        job.baseline = &scenarios::iterate<ProfilerProbe<typename Profiler::Baseline>>;
    }
    if constexpr (requires { Profiler::sent_bytes(); }) {
        job.sent_bytes = &Profiler::sent_bytes;
    }
    if constexpr (requires { typename Profiler::OffProbe; }) {
        job.off = &scenarios::iterate<typename Profiler::OffProbe>;
    }
    if constexpr (requires { typename Profiler::ShapesProbe; }) {
        job.with_shapes = &scenarios::iterate<typename Profiler::ShapesProbe>;
    }
    if constexpr (requires { &Profiler::stop_and_save; }) {
        job.stop_and_save = &Profiler::stop_and_save;
    }
    if constexpr (requires { &Profiler::switch_sampling; }) {
        job.switch_sampling = &Profiler::switch_sampling;
    }
    return run_job(job);
}

}  // namespace tare::harness
