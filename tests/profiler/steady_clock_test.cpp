// A counter that jumps, as it does when its machine is suspended.

#include "profiler/record/steady_clock.hpp"

#include <chrono>
#include <thread>

#include <gmock/gmock.h>

#include <tare/detail/posix_clock.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"

namespace tare::test {
namespace {

using detail::Anchor;
using detail::Ticks;

constexpr Ticks second = 1'000'000'000;

/// A counter of 3 GHz that has run for 50 s, in a recording that began a second ago.
detail::SteadyClock after_a_second() {
    detail::SteadyClock clock{{147 * second - 60'000, 9 * second - 20'000},
                              {147 * second, 9 * second}};
    clock.follow({150 * second, 10 * second});
    return clock;
}

TEST(SteadyClock, ACounterThatRanOnOrWasResetGoesOnFromWhereItWas) {
    for (const Ticks read : {153 * second + 3 * second * 12 / 10, Ticks{1000}}) {
        detail::SteadyClock clock = after_a_second();
        EXPECT_EQ(clock.follow({read, 11 * second}).ticks, 153 * second);
        EXPECT_EQ(clock.follow({read + 3000, 11 * second + 1000}).ticks, 153 * second + 3000);
    }
}

TEST(SteadyClock, AJumpOfTheMonotonicClockAloneIsLeftOut) {
    for (const Ticks read_ns : {15 * second, 7 * second}) {
        detail::SteadyClock clock = after_a_second();
        const Anchor now = clock.follow({153 * second, read_ns});
        EXPECT_EQ(now.ticks, 153 * second);
        EXPECT_EQ(now.nanoseconds, 11 * second);
    }
}

TEST(SteadyClock, AtTheSettledRateASlewMovesNoTimeThatWasWorkedOutBefore) {
    detail::SteadyClock clock = after_a_second();
    const Anchor start{147 * second, 9 * second};
    const Ticks event = 149 * second;
    const std::int64_t before_ns =
        detail::Timeline{start, clock.latest_at_settled_rate()}.nanoseconds(event);
    clock.follow({3150 * second, 1010 * second + second / 2});
    EXPECT_GT(detail::Timeline(start, clock.latest()).nanoseconds(event), before_ns + 100'000);
    const detail::Timeline settled{start, clock.latest_at_settled_rate()};
    EXPECT_LE(std::abs(settled.nanoseconds(event) - before_ns), 1);
    EXPECT_LE(std::abs(settled.duration_ns() - 1001 * std::int64_t{second}), 1);
}

TEST(SteadyClock, NeitherSlewNorAStaleAnchorIsAJump) {
    detail::SteadyClock clock = after_a_second();
    const Anchor slewed{3150 * second, 1010 * second + second / 2};
    EXPECT_EQ(clock.follow(slewed).nanoseconds, slewed.nanoseconds);
    EXPECT_EQ(clock.follow({153 * second, 11 * second}).ticks, slewed.ticks);
    EXPECT_EQ(clock.jumps(), 0U);
}

struct JumpingCounter {
    static constexpr std::string_view name = "jumping";
    static constexpr bool counts_nanoseconds = false;
    static inline Ticks offset = 0;

    static Ticks now() noexcept { return 3 * detail::read_posix_clock(CLOCK_MONOTONIC) + offset; }
};

TEST(SteadyClock, RangesKeepTheirLengthsAcrossASuspension) {
    using Recorder = detail::Recorder<JumpingCounter, detail::InternedNames>;
    constexpr Ticks day = 3 * second * 86'400;
    for (const Ticks after : {20 * day, Ticks{0}}) {
        JumpingCounter::offset = 10 * day;
        const detail::Epoch epoch = detail::start_session(
            Recorder::State::channel(),
            detail::setup_for<Recorder>(detail::immortal<detail::LazyAlloc>()));
        for (int range = 0; range < 3; ++range) {
            Recorder::push(detail::intern("sleep"));
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
            JumpingCounter::offset = range > 0 ? after : JumpingCounter::offset;
            Recorder::pop();
        }
        const auto blocks = detail::stop_session(Recorder::State::channel(), epoch);
        ASSERT_EQ(spans_of(*blocks).size(), 3U);
        for (const Span& range : spans_of(*blocks)) {
            // A sleep is never short. Unless the jump were left out, two would have no length.
            EXPECT_GT(range.end_ns - range.start_ns, 900'000);
        }
    }
}

}  // namespace
}  // namespace tare::test
