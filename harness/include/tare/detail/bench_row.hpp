#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tare/strategies/alloc/pooled.hpp>

#include "harness/measure/clock_loops.hpp"
#include "harness/measure/profiler_adapter.hpp"

/// Every loop that a Bench compares is compiled in the user's file, so that all have its flags.
namespace tare::detail {

struct StandardLoops {
    harness::Loop no_profiler;
    harness::Loop control;
    harness::Loop tare;
};

inline StandardLoops standard_loops() {
    using namespace scenarios;
    return {&iterate<NoProbe<0>>, &iterate<NoProbe<1>>, &iterate<PushPopProbe>};
}

struct BenchRow {
    std::string name;
    /// For a profiler.
    std::unique_ptr<harness::Subject> (*make)() = nullptr;
    bool has_profile = true;
    // For a strategy.
    std::string_view unavailable{};
    harness::Loop loop = nullptr;
    Channel* channel = nullptr;
    Setup setup{};
    /// If the strategy is a clock.
    harness::ClockLoops clock{};
};

struct BenchWorkload {
    std::string name;
    std::function<void()> iteration;
};

template <class Profiler>
BenchRow profiler_row(std::string name) {
    return {std::move(name), &harness::profiler_subject<Profiler>, harness::HasProfile<Profiler>};
}

template <class Strategy>
BenchRow strategy_row() {
    BenchRow row{std::string{Strategy::name}, nullptr, true, why_unavailable<Strategy>()};
    const auto use =
        [&row]<class R, class Probe = scenarios::RecorderProbe<R>>(BlockSource& source) {
            row.loop = &scenarios::iterate<Probe>;
            row.channel = &R::State::channel();
            row.setup = setup_for<R>(source);
        };
    if constexpr (requires { Strategy::now(); }) {
        use.template operator()<Recorder<Strategy, Shipped::Names>>(immortal<PooledAlloc>());
        row.clock = harness::clock_loops<Strategy, Recorder<Strategy, Shipped::Names>>;
    } else if constexpr (std::is_base_of_v<BlockSource, Strategy>) {
        use.template operator()<Shipped>(immortal<Strategy>());
    } else if constexpr (requires { typename Strategy::Key; }) {
        use.template operator()<Recorder<Shipped::Clock, Strategy>>(immortal<PooledAlloc>());
    } else {
        use.template operator()<Shipped, scenarios::InputsProbe<Strategy>>(immortal<PooledAlloc>());
        row.setup = with_shapes<Strategy>(row.setup);
    }
    return row;
}

int run_bench(int argc, char** argv, const StandardLoops& loops, const std::vector<BenchRow>& rows,
              const std::vector<BenchWorkload>& workloads) noexcept;

}  // namespace tare::detail
