#pragma once

#include <limits>
#include <memory>
#include <string_view>
#include <type_traits>

#include <tare/detail/block_source.hpp>
#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>
#include <tare/strategies/shapes/flat.hpp>

#include "profiler/record/probes.hpp"

namespace tare {
struct Options;
}

namespace tare::detail {

class DeviceTimer;
class Forwarder;
class RecordingFile;

/// A clock strategy, as the cold path sees it.
struct ClockInfo {
    std::string_view name;
    bool counts_nanoseconds;
    Ticks (*now)() noexcept;
    /// Null unless a read waits for earlier work. Only such a clock's cost can be subtracted.
    RunProbe run_probe = nullptr;
};

/// Which of the hot path's clocks a recording uses. While it is shut, every event takes the cold
/// path, which serves all other clocks and the modes.
enum class HotPath : std::uint8_t { own_clock, unordered_clock, shut };

/// Told of each refill, on the recording thread, so that a harness can tell refills from the rest.
/// A step within a block is a refill of 0 bytes.
class RefillObserver {
public:
    virtual void refill_begins() noexcept = 0;
    virtual void refill_ends(std::size_t bytes) noexcept = 0;

protected:
    ~RefillObserver() = default;
};

inline constexpr std::size_t default_memory_limit = std::size_t{256} << 20;
inline constexpr std::size_t default_sampling_memory_limit = std::size_t{32} << 20;
/// A hook gives every function a range. In Python, importing PyTorch alone makes 300,000 paths.
inline constexpr std::size_t default_sampling_memory_limit_with_hooks = std::size_t{512} << 20;
inline constexpr std::size_t no_memory_limit = std::numeric_limits<std::size_t>::max() / 2;

/// Everything that one recording is made with.
struct Setup {
    ClockInfo clock;
    HotPath hot_path = HotPath::own_clock;
    /// Why `clock` is not the one that was asked for, if it is not.
    std::string_view clock_fallback;
    BlockSource* source = nullptr;
    DecodedName (*decode_name)(const Word*) noexcept = nullptr;
    /// The length of every name, if they all have one; otherwise 0.
    std::size_t name_words = 0;
    std::shared_ptr<void> (*make_side_store)() = nullptr;
    RefillObserver* observer = nullptr;
    std::vector<Input> (*decode_inputs)(std::span<const Word>) = &FlatShapes::decode;
    std::size_t memory_limit = no_memory_limit;
    bool has_given_memory_limit = false;
    bool keeps_newest = false;
    /// Its ticks are turned into times while it runs, and not all at once when it is read.
    bool keeps_one_rate = false;
    /// Its names are those that the macros intern, so their files and lines belong in its trace.
    bool has_call_sites = false;
    /// Threads read their waits and page faults, or the sampler reads their CPU time.
    bool reads_usage = false;
    /// If set, the recording lives in it, and takes no block from `source`.
    RecordingFile* file = nullptr;
    // At most one of these three. Each needs the hot path to be shut.
    bool samples = false;
    const Forwarder* forwarder = nullptr;
    std::shared_ptr<DeviceTimer> device_timer;
};

template <class Clock>
constexpr ClockInfo clock_info() noexcept {
    ClockInfo info{Clock::name, Clock::counts_nanoseconds, &Clock::now};
    if constexpr (requires { requires Clock::is_ordered; }) {
        info.run_probe = &run_probe<Clock>;
    }
    return info;
}

/// A recording has one side store, so only one of its strategies may want it.
template <class Strategy>
void use_side_store(Setup& setup) {
    if constexpr (requires { typename Strategy::SideStore; }) {
        setup.make_side_store = []() -> std::shared_ptr<void> {
            return std::make_shared<typename Strategy::SideStore>();
        };
    }
}

template <class Shapes>
Setup with_shapes(Setup setup) {
    setup.decode_inputs = &Shapes::decode;
    use_side_store<Shapes>(setup);
    return setup;
}

template <class Names>
Setup with_names(Setup setup) {
    setup.decode_name = &Names::decode;
    setup.name_words = std::is_scalar_v<typename Names::Key> ? Names::words({}) : 0;
    use_side_store<Names>(setup);
    return setup;
}

template <class Recorder>
Setup setup_for(BlockSource& source) {
    Setup setup{};
    setup.clock = clock_info<typename Recorder::Clock>();
    setup.source = &source;
    return with_names<typename Recorder::Names>(setup);
}

/// Why this machine cannot run a strategy; empty if it can.
template <class Strategy>
std::string_view why_unavailable() {
    if constexpr (requires { Strategy::unavailable(); }) {
        return Strategy::unavailable();
    } else {
        return {};
    }
}

/// What tare::Recording starts with. `tsc_problem` is why the TSC cannot be used, or empty.
Setup shipped_setup(const Options& options, std::string_view tsc_problem);

/// Empties the shipped recorder's pool, so that the next recording grows into fresh pages.
void drain_shipped_pool() noexcept;

}  // namespace tare::detail
