#include <dlfcn.h>

#include <optional>
#include <stdexcept>

#include <gtest/gtest.h>

#include "profiler/record/setup.hpp"
#include "profiler/record/tsc_trust.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/inline_ranges.hpp"

namespace tare {
namespace {

using test::outline;
using test::spans_of;

class WithEachClock : public testing::TestWithParam<Clock> {};

TEST_P(WithEachClock, EveryKindOfRangeIsRecorded) {
    Recording recording{{.clock = GetParam()}};
    {
        TARE_RANGE("load");
        TARE_RANGE_DYNAMIC(std::string{"file"} + ".txt");
        TARE_MARK("header read");
    }
    const Name add{"add"};
    push(add);
    {
        Chain chain;
        chain.next(Name{"one"});
        {
            TARE_RANGE(__func__);
        }
        chain.next(Name{"two"});
    }
    pop();
    const Trace trace = recording.stop();
    EXPECT_EQ(outline(trace), "load .file.txt ..!header read add .one ..TestBody .two");
    EXPECT_EQ(trace.dropped_ranges(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Api, WithEachClock,
                         testing::Values(Clock::tsc, Clock::tsc_fenced, Clock::monotonic));

TEST(Api, TheChosenClockIsUsed) {
    EXPECT_EQ(detail::shipped_setup({}, "").clock.name, "tsc_fenced");
    EXPECT_EQ(detail::shipped_setup({Clock::tsc}, "").clock.name, "tsc");
    EXPECT_EQ(detail::source_of(Recording{{Clock::monotonic}}.stop()).facts().clock,
              "clock_gettime");
    EXPECT_EQ(detail::shipped_setup({}, "").hot_path, detail::HotPath::own_clock);
    EXPECT_EQ(detail::shipped_setup({Clock::tsc}, "").hot_path, detail::HotPath::unordered_clock);
    EXPECT_EQ(detail::shipped_setup({Clock::monotonic}, "").hot_path, detail::HotPath::shut);
}

TEST(Api, WithoutATrustedTscItFallsBackAndSaysWhy) {
    for (const Clock clock : {Clock::tsc, Clock::tsc_fenced}) {
        const detail::Setup setup = detail::shipped_setup({clock}, "no TSC");
        EXPECT_EQ(setup.clock.name, "clock_gettime");
        EXPECT_EQ(setup.clock_fallback, "no TSC");
        EXPECT_EQ(setup.hot_path, detail::HotPath::shut);
    }
    EXPECT_EQ(detail::shipped_setup({Clock::monotonic}, "no TSC").clock_fallback, "");
}

TEST(Api, TheTscIsTrustedOnlyOnEvidence) {
    using detail::tsc_problem;
    EXPECT_EQ(tsc_problem({false, "tsc", "tsc hpet "}), "");
    EXPECT_EQ(tsc_problem({true, "kvm-clock", "kvm-clock tsc "}), "");
    EXPECT_EQ(tsc_problem({true, "hpet", "hpet tsc-early acpi_pm "}),
              "the kernel found the TSC unstable");
    EXPECT_EQ(tsc_problem({false, "", ""}), "the system reports no invariant TSC");
}

TEST(Api, ArgumentsAreNotEvaluatedWhileRecordingIsOff) {
    int evaluated = 0;
    const auto run = [&] { TARE_RANGE_DYNAMIC(std::to_string(++evaluated)); };
    run();
    EXPECT_EQ(evaluated, 0);
    Recording recording;
    run();
    EXPECT_EQ(outline(recording.stop()), "1");
}

TEST(Api, NamesAreCopied) {
    std::optional<std::string> text{"a name that lives on the heap"};
    const Name interned{*text};
    Recording recording;
    {
        TARE_RANGE_DYNAMIC(*text);
        text->assign(text->size(), '#');
        text.reset();
        push(interned);
        pop();
    }
    EXPECT_EQ(outline(recording.stop()),
              "a name that lives on the heap .a name that lives on the heap");
}

TEST(Api, ADynamicNameOfAnyLengthComesBackWhole) {
    const std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789ABCD";
    Recording recording;
    for (std::size_t length = 0; length <= letters.size(); ++length) {
        TARE_RANGE_DYNAMIC(letters.substr(0, length));
    }
    const Trace trace = recording.stop();
    const auto spans = test::spans_of(trace);
    ASSERT_EQ(spans.size(), letters.size() + 1);
    for (std::size_t length = 0; length < spans.size(); ++length) {
        EXPECT_EQ(spans[length].name, letters.substr(0, length));
    }
}

TEST(Api, AnInlineFunctionKeepsItsNamesInEverySourceFile) {
    Recording recording;
    test::inline_ranges();
    test::inline_ranges_elsewhere();
    EXPECT_EQ(outline(recording.stop()), "parse execute elsewhere .parse .execute");
}

TEST(Api, ANullNameIsRecordedAsSuch) {
    Recording recording;
    {
        const char* const missing = nullptr;
        TARE_RANGE_DYNAMIC(missing);
    }
    EXPECT_EQ(outline(recording.stop()), "(null)");
}

TEST(Api, ANameOverTheLimitDropsItsRangeWithAllInsideIt) {
    const std::string longest(detail::max_name_bytes, 'x');
    Recording recording;
    {
        TARE_RANGE("outer");
        {
            TARE_RANGE_DYNAMIC(longest + longest);
            TARE_RANGE("inside");
        }
        TARE_RANGE_DYNAMIC(longest);
    }
    const Trace trace = recording.stop();
    EXPECT_TRUE(outline(trace) == "outer ." + longest);
    EXPECT_EQ(trace.dropped_ranges(), 2U);
    EXPECT_EQ(Name{longest + 'x'}.text(), detail::lost_name);
}

TEST(Api, AnExceptionClosesEachRange) {
    Recording recording;
    const auto fail = [] {
        TARE_RANGE("outer");
        Chain chain;
        chain.next(Name{"inner"});
        throw std::runtime_error{"failed"};
    };
    EXPECT_THROW(fail(), std::runtime_error);
    TARE_MARK("after");
    EXPECT_EQ(outline(recording.stop()), "outer .inner !after");
}

TEST(Api, PushesAndPopsMayStraddleRecordings) {
    push(Name{"A"});
    Recording first;
    push(Name{"B"});
    EXPECT_EQ(outline(first.stop()), "B?");
    Recording second;
    pop();
    pop();
    const Trace trace = second.stop();
    EXPECT_EQ(outline(trace), "");
    EXPECT_EQ(detail::count_spans(test::data_of(trace)).unmatched_ends, 2U);
}

TEST(Api, AScopeEndsNothingInALaterRecording) {
    std::optional<Recording> recording{std::in_place};
    {
        TARE_RANGE("old");
        Chain chain;
        chain.next(Name{"old link"});
        EXPECT_EQ(outline(recording->stop()), "old? .old link?");
        recording.emplace();
        push(Name{"new"});
        chain.next(Name{"new link"});
    }
    EXPECT_EQ(outline(recording->stop()), "new? .new link");
}

TEST(Api, MisuseThrowsAndLeavesTheRecordingAlone) {
    Recording recording;
    TARE_MARK("kept");
    EXPECT_THROW(Recording{}, std::logic_error);
    EXPECT_EQ(outline(recording.stop()), "!kept");
    Recording next;
    EXPECT_THROW(recording.stop(), std::logic_error);
    TARE_MARK("also kept");
    EXPECT_EQ(outline(next.stop()), "!also kept");
}

TEST(Api, SequenceNumbersLinkForwardToBackward) {
    const Sequence earlier = next_sequence();
    const Sequence sequence = next_sequence();
    EXPECT_EQ(sequence.number, earlier.number + 1);
    Recording recording;
    link_forward(earlier);  // Nothing is open.
    for (const auto link : {link_forward, link_backward}) {
        TARE_RANGE("op");
        link(sequence);
        link(Sequence{});
    }
    const Trace trace = recording.stop();
    const auto spans = spans_of(trace);
    ASSERT_EQ(spans.size(), 2U);
    EXPECT_EQ(spans[0].link.number, sequence.number);
    EXPECT_FALSE(spans[0].is_backward);
    EXPECT_EQ(spans[1].link.number, sequence.number);
    EXPECT_TRUE(spans[1].is_backward);
    EXPECT_EQ(spans[1].link.thread, detail::threads_of(test::data_of(trace)).at(0).identity.number);
}

TEST(Api, APlugInSharesTheProfilerAndItsNamesOutliveIt) {
    Recording recording;
    void* const plugin = dlopen(TARE_TEST_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(plugin, nullptr) << dlerror();
    {
        TARE_RANGE("host");
        reinterpret_cast<void (*)()>(dlsym(plugin, "plugin_work"))();
    }
    dlclose(plugin);
    ASSERT_EQ(dlopen(TARE_TEST_PLUGIN, RTLD_NOW | RTLD_NOLOAD), nullptr);
    EXPECT_EQ(outline(recording.stop()), "host .in the plug-in");
}

TEST(Api, TheHeadersGiveTheProjectsVersion) {
    static_assert(TARE_VERSION >= 300);
    EXPECT_STREQ(TARE_VERSION_STRING, TARE_PROJECT_VERSION);
}

}  // namespace
}  // namespace tare
