#pragma once

#include <filesystem>

#include "harness/benchmarks/family.hpp"

namespace tare::harness {

/// A profiler, as the peers' families drive it.
struct Contender {
    using Make = std::function<std::unique_ptr<Subject>()>;

    std::string name;
    /// More than it takes for a range, to size back_free_memory() by.
    std::size_t most_range_bytes;
    Make make;
    /// Its ranges while it is switched off.
    Loop off;
    /// single_ranges() of its probe.
    Loop single;
    /// With two tensors' shapes for each range, if it records shapes.
    Make make_with_shapes{};
    /// Stops the subject and writes a Chrome trace, if it can.
    std::function<void(Subject& subject, const std::filesystem::path& path)> stop_and_save{};
    /// False if it cannot be asked to count ten million ranges.
    bool counts_long_recordings = true;
};

/// The whole of a peer's main(): measures it, tare and the floor.
int run_peer(int argc, char** argv, const Contender& peer);

}  // namespace tare::harness
