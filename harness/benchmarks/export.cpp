// What it costs to get from a recording to an answer.

#include <filesystem>
#include <optional>
#include <stdexcept>

#include <tare/tare.hpp>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/process_usage.hpp"
#include "harness/system/scratch_folder.hpp"
#include "profiler/decode/recorded_trace.hpp"

namespace tare::harness {
namespace {

/// Steps of nine operators each.
void record(std::size_t ranges) {
    const std::array names{Name{"aten::add"}, Name{"aten::mul"}, Name{"aten::clamp"}};
    for (std::size_t done = 0; done < ranges; done += 10) {
        TARE_RANGE("forward");
        for (std::size_t i = 0; i < 9; ++i) {
            push(names.at(i % names.size()));
            pop();
        }
    }
}

Counters describe(const Trace& trace, std::size_t ranges) {
    const auto& data =
        dynamic_cast<const detail::RecordedTrace&>(detail::source_of(trace)).blocks();
    if (detail::count_spans(data).ranges != ranges) {
        throw std::runtime_error{"the trace lacks some of the ranges"};
    }
    double bytes = 0;
    for (const detail::Piece& piece : data.pieces) {
        bytes += static_cast<double>(piece.block->bytes);
    }
    return {{counter::ranges, ranges},
            {counter::bytes_per_range, bytes / static_cast<double>(ranges)}};
}

/// All of the memory goes back to the kernel, or the smaller size alone would fit in the pool.
void stop_and_free(Recording& recording) {
    recording.stop();
    detail::drain_shipped_pool();
}

/// Without a `use`, the timed work is stop_and_free().
Variant export_variant(const char* name, void (*use)(const Trace&)) {
    return {.name = name, .pass = [use](const Scenario& scenario, const Timed& timed) {
                Recording recording{{.memory_limit = detail::no_memory_limit}};
                record(scenario.size);
                std::optional<Trace> trace = recording.snapshot();
                Sample pass{0, describe(*trace, scenario.size)};
                if (use != nullptr) {
                    trace = recording.stop();
                } else {
                    trace.reset();
                }
                const PeakMemory peak;
                pass.time_ns = timed([&] { trace ? use(*trace) : stop_and_free(recording); });
                pass.counters[counter::peak_bytes] = peak.added_bytes();
                return pass;
            }};
}

/// Into /dev/null, so that the figure is tare's and not the disk's.
void save(const Trace& trace) {
    const ScratchFolder folder;
    std::filesystem::create_symlink("/dev/null", folder / "trace.json");
    trace.save(folder / "trace.json");
}

}  // namespace

Family export_family(const std::vector<Scenario>& /*scenarios*/) {
    return {.name = "export",
            .scenarios = {{.name = "1m", .size = 1'000'000}, {.name = "10m", .size = 10'000'000}},
            .variants = {export_variant("stop", nullptr),
                         export_variant("summary", [](const Trace& trace) { summarize(trace); }),
                         export_variant("save", save)},
            .unit = units::exported_range,
            .baseline = "zero"};
}

}  // namespace tare::harness
