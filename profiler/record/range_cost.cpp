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

}  // namespace

/// Only the thread that started a trial records in it, so its cursor need take no static TLS.
template <>
struct RecorderState<Shipped::Clock, TrialNames> {
    static constexpr bool follows_nesting = true;

    static Channel& channel() noexcept {
        static constinit Channel shared;
        return shared;
    }
    static Cursor& cursor() noexcept {
        static constinit Cursor shared;
        return shared;
    }
};
using Trial = Recorder<Shipped::Clock, TrialNames>;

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
    retire_writer(Trial::State::cursor());
    discard_session(Trial::State::channel(), epoch);
    std::ranges::sort(times);
    return static_cast<double>(times[times.size() / 2]) / ranges;
}

}  // namespace tare::detail
