// Which range a reading of the thread's usage is charged to.

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/cut.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"

namespace tare::test {
namespace {

using detail::UsageReading;

template <detail::Extension type, class Value>
struct ExtensionPayload {
    using Key = Value;
    static constexpr std::size_t words(Key /*key*/) { return detail::extension_words<Key> - 1; }
    static void encode(detail::Word* out, Key key) {
        detail::write_extension_payload(out, type, key);
    }
};
using ReadingPayload = ExtensionPayload<detail::Extension::usage, UsageReading>;
using OwnTimePayload = ExtensionPayload<detail::Extension::own_time, detail::Ticks>;

class Stalls : public testing::Test {
protected:
    static constexpr std::int64_t microsecond = 1000;

    /// A range from now on, for that many microseconds.
    void range(const char* name, std::int64_t length) {
        script.at(now * microsecond).push(name);
        script.at((now += length) * microsecond).pop();
    }

    /// Its window is all the time since the reading before.
    void read(UsageReading reading) {
        reading.window_ticks =
            static_cast<detail::Ticks>((now - std::exchange(last_reading, now)) * microsecond);
        script.emit<detail::Kind::extension, ReadingPayload>(reading);
    }

    /// "NAME CAUSE OFF FAULTS" for each range that has a usage. OFF is in microseconds.
    static std::vector<std::string> usages_in(const Trace& trace) {
        std::vector<std::string> all;
        for (const Span& span : spans_of(trace)) {
            if (const detail::ThreadUsage* const usage = span.usage()) {
                all.push_back(std::string{span.name} + ' ' +
                              std::string{cause_of(*usage, span.corrected_ns())} + ' ' +
                              std::to_string(usage->off_cpu_ns() / microsecond) + ' ' +
                              std::to_string(usage->page_faults));
            }
        }
        return all;
    }

    Scripted script;
    std::int64_t now = 0;
    std::int64_t last_reading = 0;
};

using testing::ElementsAre;

TEST_F(Stalls, ALongOneGoesToItsRangeAndThoseAroundItButCountsOnceInASummary) {
    script.push("request");
    range("work", 150);
    range("sleep", 5000);
    read({.off_cpu_ns = 4'990'000, .voluntary_switches = 1});
    range("touch", 2000);
    read({.minor_faults = 1000});
    range("spin", 9000);
    read({.off_cpu_ns = 4'000'000, .involuntary_switches = 2});
    range("swap in", 3000);
    read({.off_cpu_ns = 2'900'000, .major_faults = 10, .voluntary_switches = 10});
    range("compute", 50'000);
    read({.off_cpu_ns = 30'000, .minor_faults = 7, .involuntary_switches = 1});
    const Trace trace = script.pop().trace();
    EXPECT_THAT(usages_in(trace), ElementsAre("request cpu 11920 1017", "sleep blocked 4990 0",
                                              "touch page_faults 0 1000", "spin preempted 4000 0",
                                              "swap in page_faults 2900 10", "compute cpu 30 7"));
    const Summary summary = summarize(trace, {.sort_by = SortBy::name});
    EXPECT_EQ(summary.total.off_cpu_ns, 11'920'000);
    EXPECT_EQ(summary.rows.at(1).name, "request");
    EXPECT_EQ(summary.rows.at(1).off_cpu_ns, 0);
}

TEST_F(Stalls, AShortWaitGoesToTheIntervalThatItFitsAndNotToTheLongerWorkAfterIt) {
    range("receive", 60);
    range("parse", 10);
    range("work", 170);
    read({.off_cpu_ns = 55'000, .voluntary_switches = 1});
    range("receive", 80);
    range("receive", 70);
    range("spin", 5000);
    read({.off_cpu_ns = 145'000, .voluntary_switches = 2});
    EXPECT_THAT(
        usages_in(script.trace()),
        ElementsAre("receive blocked 55 0", "receive blocked 80 0", "receive blocked 65 0"));
}

TEST_F(Stalls, TheTimeBeforeTheWindowTakesNoWaitThoughItReachesIntoIt) {
    range("spin", 5000);
    last_reading = now - 1;
    range("sleep", 4500);
    read({.off_cpu_ns = 4'490'000, .voluntary_switches = 1});
    EXPECT_THAT(usages_in(script.trace()), ElementsAre("sleep blocked 4490 0"));
}

TEST_F(Stalls, AWaitInTaresOwnWorkIsNotTheProgramsThoughItsReadingComesFirst) {
    script.push("call").at((now += 5000) * microsecond);
    read({.off_cpu_ns = 4'000'000, .involuntary_switches = 1});
    script.emit<detail::Kind::extension, OwnTimePayload>(4990 * microsecond).pop();
    range("spin", 3000);
    read({.off_cpu_ns = 2'000'000, .involuntary_switches = 1});
    EXPECT_THAT(usages_in(script.trace()), ElementsAre("spin preempted 2000 0"));
}

TEST_F(Stalls, FaultsAmongManyShortRangesGoToTheRangeAroundThemAll) {
    script.push("fill");
    for (int page = 0; page < 200; ++page) {
        range("page", 1);
    }
    read({.minor_faults = 200});
    EXPECT_THAT(usages_in(script.pop().trace()), ElementsAre("fill page_faults 0 200"));
}

TEST_F(Stalls, ACutKeepsOnlyTheWaitsThatLieWithinIt) {
    script.push("main");
    range("sleep", 1000);
    read({.off_cpu_ns = 1'000'000, .voluntary_switches = 1});
    range("work", 1000);
    const Trace whole = script.pop().trace();
    const auto off_cpu_from = [&](std::int64_t from_ns) {
        const Trace part =
            detail::make_trace(std::make_shared<detail::CutTrace>(whole, detail::Cut{from_ns}));
        return spans_of(part).front().off_cpu_ns();
    };
    EXPECT_EQ(off_cpu_from(750'000), 250'000);
    EXPECT_EQ(off_cpu_from(1'500'000), 0);
}

TEST(RangeIds, TheInnermostRangeKeepsItsLatestAndALongTextIsCut) {
    Recording recording;
    {
        TARE_RANGE("outer");
        set_range_id("replaced");
        {
            TARE_RANGE("inner");
            set_range_id(std::string(1000, 'x'));
        }
        set_range_id(~std::uint64_t{0});
    }
    set_range_id(1);  // No range is open.
    const Trace trace = recording.stop();
    const std::vector<Span> spans = spans_of(trace);
    EXPECT_EQ(spans.at(0).details->id, "18446744073709551615");
    EXPECT_EQ(spans.at(1).details->id, std::string(255, 'x'));
}

}  // namespace
}  // namespace tare::test
