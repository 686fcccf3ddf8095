#include "profiler/record/range_cost.hpp"

#include <algorithm>
#include <array>

#include <tare/detail/shipped.hpp>

#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// The same code as the shipped recorder, but with a state of its own that no other thread writes
/// to.
struct TrialNames : InternedNames {};
using Trial = Recorder<Shipped::Clock, TrialNames>;

}  // namespace

double measure_range_cost(const Setup& setup) {
    constexpr int ranges = 200;
    constexpr Label label{"", 0, 0};
    const Epoch epoch = start_session(Trial::State::channel(), setup);
    std::array<Ticks, 5> times{};
    for (Ticks& time : times) {
        const Ticks start = read_posix_clock(CLOCK_MONOTONIC);
        for (int i = 0; i < ranges; ++i) {
            Trial::push(label);
            Trial::pop();
        }
        time = read_posix_clock(CLOCK_MONOTONIC) - start;
    }
    discard_session(Trial::State::channel(), epoch);
    std::ranges::sort(times);
    return static_cast<double>(times[times.size() / 2]) / ranges;
}

}  // namespace tare::detail
