#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tare/strategies/alloc/pooled.hpp>

#include "profiler/record/setup.hpp"
#include "scenarios/probes.hpp"
#include "scenarios/workload.hpp"

/// Every loop that a Bench compares is compiled in the user's file, so that all have its flags.
namespace tare::detail {

using BenchLoop = void (*)(scenarios::Workload& workload, std::size_t iterations);

struct StandardLoops {
    BenchLoop no_profiler;
    BenchLoop control;
    BenchLoop tare;
};

inline StandardLoops standard_loops() {
    using namespace scenarios;
    return {&iterate<NoProbe<0>>, &iterate<NoProbe<1>>, &iterate<PushPopProbe>};
}

struct BenchRow {
    std::string name;
    BenchLoop loop = nullptr;
    std::string_view unavailable{};
    // For a strategy.
    Channel* channel = nullptr;
    Setup setup{};
    // For a profiler, if it has them.
    void (*start)() = nullptr;
    void (*stop)() = nullptr;
    std::uint64_t (*recorded)() = nullptr;
};

struct BenchWorkload {
    std::string name;
    std::function<void()> iteration;
};

template <class Profiler>
struct ProfilerProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        Profiler::begin(label_of(name).data);
        body();
        Profiler::end();
    }
};

template <class Profiler>
BenchRow profiler_row(std::string name) {
    BenchRow row{std::move(name), &scenarios::iterate<ProfilerProbe<Profiler>>};
    if constexpr (requires { Profiler::start(); }) {
        row.start = [] { Profiler::start(); };
    }
    if constexpr (requires { Profiler::stop(); }) {
        row.stop = [] { Profiler::stop(); };
    }
    if constexpr (requires { Profiler::recorded(); }) {
        row.recorded = [] { return static_cast<std::uint64_t>(Profiler::recorded()); };
    }
    return row;
}

template <class Strategy>
BenchRow strategy_row() {
    BenchRow row{std::string{Strategy::name}, nullptr, why_unavailable<Strategy>()};
    const auto use =
        [&row]<class R, class Probe = scenarios::RecorderProbe<R>>(BlockSource& source) {
            row.loop = &scenarios::iterate<Probe>;
            row.channel = &R::State::channel();
            row.setup = setup_for<R>(source);
        };
    if constexpr (requires { Strategy::now(); }) {
        use.template operator()<Recorder<Strategy, Shipped::Names>>(immortal<PooledAlloc>());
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
