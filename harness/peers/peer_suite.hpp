#pragma once

#include <filesystem>

#include "harness/measure/family.hpp"
#include "harness/measure/growth.hpp"
#include "harness/measure/profiler_adapter.hpp"

namespace tare::harness {

/// The subjects and loops that the peers' families need of one profiler. run_peer() fills it in.
struct PeerRows {
    using Make = std::function<std::unique_ptr<Subject>()>;

    std::string name;
    std::size_t most_range_bytes;
    bool counts_long_recordings;
    Make make;
    Loop off;
    Loop single;
    Make make_with_shapes{};
    /// Writes the Chrome trace of a subject that has stopped.
    std::function<void(Subject& subject, const std::filesystem::path& path)> save{};
};

int run_beside_tare(int argc, char** argv, const PeerRows& peer);

/// The whole of a peer's main(): measures it, tare and the floor. `Profiler` is written as
/// profiler_adapter.hpp says, and has these members too:
///
///     name
///     most_range_bytes         More than it takes for a range, to size back_free_memory() by.
///     counts_long_recordings   False if it cannot be asked to count ten million ranges.
///     Off                      Its adapter while it is switched off.
///     WithShapes               Optional: its adapter with two tensors' shapes for each range.
///     save(path)               Optional: writes the stopped recording as a Chrome trace.
template <class Profiler>
int run_peer(int argc, char** argv) {
    // NOLINTNEXTLINE(misc-const-correctness): it is changed for some profilers.
    PeerRows rows{Profiler::name,
                  Profiler::most_range_bytes,
                  Profiler::counts_long_recordings,
                  profiler_subject<Profiler>,
                  &scenarios::iterate<ProfilerProbe<typename Profiler::Off>>,
                  &single_ranges<ProfilerProbe<Profiler>>};
    if constexpr (requires { typename Profiler::WithShapes; }) {
        rows.make_with_shapes = profiler_subject<typename Profiler::WithShapes>;
    }
    if constexpr (requires { &Profiler::save; }) {
        rows.save = [](Subject&, const std::filesystem::path& path) { Profiler::save(path); };
    }
    return run_beside_tare(argc, argv, rows);
}

}  // namespace tare::harness
