// Strategies with a known cost, to show that the harness finds it. The known cost is timed here, by
// other means than the harness uses.

#include <chrono>
#include <thread>

#include <tare/strategies/alloc/pooled.hpp>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/profiler_adapter.hpp"
#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {
namespace {

using std::chrono::steady_clock;
using Nanoseconds = std::chrono::duration<double, std::nano>;

constexpr std::chrono::microseconds delay{1};
constexpr std::chrono::milliseconds stall{20};

[[gnu::noinline]] void spin(std::chrono::nanoseconds length) noexcept {
    const steady_clock::time_point until = steady_clock::now() + length;
    while (steady_clock::now() < until) {
    }
}

/// What a delay really takes, which is a little more than it is asked for.
double time_delay() {
    constexpr int calls = 1000;
    const steady_clock::time_point start = steady_clock::now();
    for (int call = 0; call < calls; ++call) {
        spin(delay);
    }
    return Nanoseconds{steady_clock::now() - start}.count() / calls;
}

/// What a range costs with nothing injected. A recorder that became slower must not pass for a
/// harness that cannot measure.
double time_recorder() {
    constexpr std::size_t ranges = 5000;
    const Name name{"plain"};
    const Recording recording;
    const steady_clock::time_point start = steady_clock::now();
    for (std::size_t range = 0; range < ranges; ++range) {
        push(name);
        pop();
    }
    return Nanoseconds{steady_clock::now() - start}.count() / ranges;
}

struct DelayedNames : detail::InternedNames {
    static void encode(detail::Word* out, Key id) noexcept {
        spin(delay);
        InternedNames::encode(out, id);
    }
};

class StallingAlloc final : public detail::BlockSource {
public:
    detail::Memory acquire(std::size_t full_bytes) noexcept override {
        // By the thread's CPU time, since the harness leaves out what other programs get.
        const double until_ns = thread_cpu_ns() + Nanoseconds{stall}.count();
        while (thread_cpu_ns() < until_ns) {
        }
        const detail::Memory spare = pool_.reuse();
        return spare.empty() ? pool_.acquire(full_bytes) : spare;
    }
    void release(detail::Memory memory) noexcept override { pool_.release(memory); }

private:
    detail::PooledAlloc pool_;
};

/// Does nothing but sleep once in many ranges of a recording. It is measured as a user's profiler
/// is.
struct SeldomStall {
    static constexpr std::size_t ranges_per_stall = 200'000;
    static inline std::size_t ranges = 0;

    static void start() { ranges = 0; }
    static std::size_t recorded() { return ranges; }
    static void begin(const char* /*name*/) {}
    static void end() {
        if (++ranges % ranges_per_stall == 0) {
            std::this_thread::sleep_for(stall);
        }
    }
};

}  // namespace

Family selfcheck_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("selfcheck", short_list(scenarios));
    using Delayed = detail::Recorder<detail::Shipped::Clock, DelayedNames>;
    family.variants.push_back({"delay_per_range",
                               [] { return strategy_subject<Delayed, detail::PooledAlloc>(); },
                               detail::tsc_unavailable(),
                               [](Counters& counters) {
                                   counters[counter::known_ns] = time_delay();
                                   counters[counter::recorder_ns] = time_recorder();
                               }});
    family.variants.push_back({"stall_per_block",
                               [] { return source_subject<StallingAlloc>(); },
                               {},
                               [](Counters& counters) {
                                   const double blocks_per_range =
                                       counters[counter::bytes_per_range] / detail::block_bytes;
                                   counters[counter::known_ns] =
                                       Nanoseconds{stall}.count() * blocks_per_range;
                                   counters[counter::recorder_ns] = time_recorder();
                               }});
    family.variants.push_back(
        {.name = "seldom_stall",
         .make = profiler_subject<SeldomStall>,
         .is_always_sustained = true,
         .known_burst_ns = Nanoseconds{stall}.count() / SeldomStall::ranges_per_stall});
    return family;
}

}  // namespace tare::harness
