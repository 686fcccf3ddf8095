// What every strategy must do. Each runs in the shipped recorder with that one axis changed.

#include <barrier>
#include <limits>
#include <thread>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <tare/analysis.hpp>

#include "profiler/record/session.hpp"
#include "strategy_list.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/shaped.hpp"
#include "tests/scratch.hpp"

namespace tare::detail {
namespace {

using test::outline;
using test::spans_of;

struct Configuration {
    std::string name;
    std::string_view unavailable;
    Channel* channel;
    Setup setup;
    void (*push)(const Label&);
    void (*pop)();
    void (*mark)(const Label&);
    void (*chain)(std::span<const Label>);
    void (*link)(Link);
    void (*inputs)(const test::Shaped&, int);
};

template <class Clock, class Names, class Source, class Varied, class Shapes = FlatShapes>
Configuration configure(const std::string& axis) {
    using R = Recorder<Clock, Names>;
    return {axis + '_' + std::string{Varied::name},
            why_unavailable<Varied>(),
            &R::State::channel(),
            with_shapes<Shapes>(setup_for<R>(immortal<Source>())),
            [](const Label& label) { R::push(label); },
            [] { R::pop(); },
            [](const Label& label) {
                R::template emit<Kind::mark, Names>(R::live(), Names::key(label));
            },
            [](std::span<const Label> labels) {
                BasicChain<R> chain;
                for (const Label& label : labels) {
                    chain.next(label);
                }
            },
            [](Link link) { R::template link<Kind::backward>(link); },
            [](const test::Shaped& tensor, int scalar) {
                Shapes::template record<R>(R::live(), tensor, scalar);
            }};
}

std::vector<Configuration> configurations() {
    std::vector<Configuration> all;
    ClockStrategies::for_each(
        [&]<class S>() { all.push_back(configure<S, InternedNames, PooledAlloc, S>("clock")); });
    AllocStrategies::for_each(
        [&]<class S>() { all.push_back(configure<TscClock, InternedNames, S, S>("alloc")); });
    NamesStrategies::for_each(
        [&]<class S>() { all.push_back(configure<TscClock, S, PooledAlloc, S>("names")); });
    ShapesStrategies::for_each([&]<class S>() {
        all.push_back(configure<TscClock, InternedNames, PooledAlloc, S, S>("shapes"));
    });
    return all;
}

std::ostream& operator<<(std::ostream& out, const Configuration& configuration) {
    return out << configuration.name;
}

class Conformance : public testing::TestWithParam<Configuration> {
protected:
    void SetUp() override {
        if (!GetParam().unavailable.empty()) {
            GTEST_SKIP() << GetParam().unavailable;
        }
        start();
    }
    void TearDown() override { stop(); }

    void start() { epoch_ = start_session(*GetParam().channel, GetParam().setup); }
    std::shared_ptr<const RecordedBlocks> stop() const {
        return stop_session(*GetParam().channel, epoch_);
    }
    static void push(std::string_view name) { GetParam().push(intern(name)); }
    static void pop() { GetParam().pop(); }

private:
    Epoch epoch_ = off;
};

TEST_P(Conformance, KeepsNestingMarksAndOrder) {
    push("a");
    push("b");
    GetParam().mark(intern("m"));
    pop();
    push("c");
    pop();
    pop();
    const auto trace = stop();
    ASSERT_EQ(outline(*trace), "a .b ..!m .c");
    const auto s = spans_of(*trace);
    EXPECT_TRUE(
        std::ranges::is_sorted(std::array{s[0].start_ns, s[1].start_ns, s[2].start_ns, s[1].end_ns,
                                          s[3].start_ns, s[3].end_ns, s[0].end_ns}));
}

/// The least by which a clock that counts nanoseconds was seen to move. Any other is a fine one.
double tick_ns_of(const ClockInfo& clock) {
    Ticks least = clock.counts_nanoseconds ? std::numeric_limits<Ticks>::max() : 0;
    for (int moves = 0; moves < 10 && least > 0; ++moves) {
        const Ticks before = clock.now();
        Ticks after = before;
        while (after == before) {
            after = clock.now();
        }
        least = std::min(least, after - before);
    }
    return static_cast<double>(least);
}

/// Whether a range lies between reads of the monotonic clock inside and outside it, within 1% and
/// four ticks. That holds however slow or busy the machine is. The range is a hundred ticks long at
/// the least, so even a coarse clock may be no more than 5% off.
testing::AssertionResult keeps_time(const Configuration& configuration) {
    const auto now = [] { return static_cast<double>(read_posix_clock(CLOCK_MONOTONIC)); };
    const double tick_ns = tick_ns_of(configuration.setup.clock);
    const Epoch epoch = start_session(*configuration.channel, configuration.setup);
    const Label label = intern("wait");
    configuration.mark(label);  // It takes the first block, which may be slow.
    const double before = now();
    configuration.push(label);
    const double first_inside = now();
    while (now() - first_inside < std::max(60e6, 100 * tick_ns)) {
    }
    const double inside = now() - first_inside;
    configuration.pop();
    const double outside = now() - before;
    const auto trace = stop_session(*configuration.channel, epoch);
    const Span span = spans_of(*trace).at(1);
    const auto length = static_cast<double>(span.end_ns - span.start_ns);
    return testing::AssertionResult{length >= 0.99 * inside - 4 * tick_ns &&
                                    length <= 1.01 * outside + 4 * tick_ns}
           << length << " ns were recorded of " << inside << " to " << outside;
}

TEST_P(Conformance, ARangeLiesBetweenMonotonicReadsInsideAndOutsideIt) {
    stop();
    EXPECT_TRUE(keeps_time(GetParam()));
}

template <class Clock>
struct SlowByATenth {
    static constexpr std::string_view name = "slow";
    static constexpr bool counts_nanoseconds = true;

    static Ticks now() noexcept { return Clock::now() / 10 * 9; }
};

TEST(ConformanceCheck, RefusesAFineOrACoarseClockThatIsATenthOff) {
    using Fine = SlowByATenth<ClockGettimeClock>;
    using Coarse = SlowByATenth<CoarseClock>;
    // A pause at the range's edge can hide the error, but not three times running.
    for (const Configuration& slow :
         {configure<Fine, InternedNames, PooledAlloc, Fine>("clock"),
          configure<Coarse, InternedNames, PooledAlloc, Coarse>("clock")}) {
        EXPECT_FALSE(keeps_time(slow) && keeps_time(slow) && keeps_time(slow));
    }
}

TEST_P(Conformance, NamesComeBackWhole) {
    std::vector<std::string> names{"größe \"→\" \\", std::string(3 * block_bytes, 'x')};
    for (std::size_t length = 0; length < 40; ++length) {
        names.emplace_back(length, static_cast<char>('A' + length));
    }
    for (const std::string& name : names) {
        push(name);
        pop();
    }
    const auto trace = stop();
    EXPECT_TRUE(std::ranges::equal(spans_of(*trace), names, {}, &Span::name));
}

TEST_P(Conformance, ChainedRangesTouch) {
    GetParam().chain(std::array{intern("a"), intern("b"), intern("c")});
    const auto trace = stop();
    ASSERT_EQ(outline(*trace), "a b c");
    const auto spans = spans_of(*trace);
    EXPECT_EQ(spans[0].end_ns, spans[1].start_ns);
    EXPECT_EQ(spans[1].end_ns, spans[2].start_ns);
}

TEST_P(Conformance, NothingIsLostAcrossBlocks) {
    constexpr std::int64_t ranges = 100'000;  // With their links, more than the largest block.
    const std::array labels{intern("even"), intern("an odd one, with a longer name")};
    push("root");
    for (std::int64_t i = 0; i < ranges; ++i) {
        GetParam().push(labels.at(static_cast<std::size_t>(i % 2)));
        GetParam().link({i, 7});
        pop();
    }
    pop();
    const auto trace = stop();
    const auto spans = spans_of(*trace);
    ASSERT_EQ(spans.size(), ranges + 1);
    EXPECT_EQ(spans.front().name, "root");
    EXPECT_GE(spans.front().end_ns, spans.back().end_ns);
    std::int64_t i = 0;
    for (const Span& span : std::span{spans}.subspan(1)) {
        ASSERT_TRUE(span.name == labels.at(static_cast<std::size_t>(i % 2)).text() &&
                    span.depth == 1 && span.link.number == i && span.link.thread == 7 &&
                    !span.unfinished)
            << "range " << i;
        ++i;
    }
}

TEST_P(Conformance, ThreadsKeepTheirOwnStacksWhetherOrNotTheyHaveExited) {
    const auto record = [](const char* name) {
        push(name);
        push("a name that is too long to be short");
        pop();
        pop();
    };
    std::thread{record, "exited"}.join();
    std::barrier meet{2};
    std::thread idle{[&] {
        record("idle");
        meet.arrive_and_wait();
        meet.arrive_and_wait();
    }};
    meet.arrive_and_wait();
    const auto trace = stop();
    meet.arrive_and_wait();
    idle.join();
    EXPECT_EQ(
        outline(*trace),
        "exited .a name that is too long to be short idle .a name that is too long to be short");
}

TEST_P(Conformance, ATraceIsUntouchedByTheNextRecording) {
    push("first");
    const auto first = stop();
    start();
    pop();
    push("second");
    pop();
    EXPECT_EQ(outline(*stop()), "second");
    EXPECT_EQ(outline(*first), "first?");
}

TEST_P(Conformance, StoppingUnderABusyWriterGivesWholeEvents) {
    std::atomic<int> written{0};
    const std::jthread writer{[&](const std::stop_token& done) {
        const Label label = intern("a name that is too long to be short");
        while (!done.stop_requested()) {
            GetParam().push(label);
            pop();
            written.fetch_add(1, std::memory_order_release);
        }
    }};
    while (written.load(std::memory_order_acquire) < 30'000) {
        std::this_thread::yield();
    }
    const auto trace = stop();
    const auto spans = spans_of(*trace);
    EXPECT_GE(spans.size(), 30'000U);
    EXPECT_TRUE(std::ranges::all_of(spans, [](const Span& span) {
        return span.name == "a name that is too long to be short" && span.depth == 0;
    }));
}

/// Does what `steps` say, and returns a line for each range or mark that it made.
std::vector<std::string> run_program(const Configuration& recorder,
                                     const std::vector<std::uint8_t>& steps) {
    std::vector<std::string> lines;
    std::vector<std::size_t> open;
    const auto note = [&](const std::string& name) {
        lines.push_back(std::to_string(open.size()) + name);
    };
    for (const std::uint8_t step : steps) {
        const std::string name =
            "\"é\\" + std::string(step % 37U, static_cast<char>('a' + step % 26));
        switch (step % 8) {
            case 0:
                recorder.mark(intern(name));
                note('!' + name);
                break;
            case 1:
                recorder.chain(std::array{intern(name), intern("next")});
                note(name);
                note("next");
                break;
            case 2:
            case 3:
            case 4:
                recorder.push(intern(name));
                note(name);
                open.push_back(lines.size() - 1);
                if (step % 3 == 0) {
                    recorder.link({step, 7});
                    recorder.inputs({{step, 2}, {2, 1}}, -step);
                    lines.back() += " #" + std::to_string(step) + " [" + std::to_string(step) +
                                    ",2] []" + std::to_string(-step);
                }
                break;
            default:
                recorder.pop();
                open.resize(open.size() - (open.empty() ? 0 : 1));
        }
    }
    for (const std::size_t line : open) {
        lines[line] += '?';
    }
    return lines;
}

std::vector<std::string> lines_of(const auto& trace) {
    std::vector<std::string> lines;
    for (const Span& span : spans_of(trace)) {
        std::string& line = lines.emplace_back(std::to_string(span.depth));
        line.append(span.is_mark ? "!" : "").append(span.name);
        if (span.details != nullptr && span.details->inputs) {
            line += " #" + std::to_string(span.link.number);
            for (const InputText& input : span.details->inputs.value_or(std::vector<InputText>{})) {
                line += ' ' + input.dims + input.value;
            }
        }
        line += span.unfinished ? "?" : "";
    }
    return lines;
}

TEST_P(Conformance, RandomProgramsDecodeToWhatWasDoneAndSurviveASaveAndLoad) {
    const test::Scratch scratch;
    const auto property = [&](const std::vector<std::uint8_t>& steps) {
        stop();
        start();
        const std::vector<std::string> done = run_program(GetParam(), steps);
        const auto recorded = stop();
        RC_ASSERT(lines_of(*recorded) == done);

        const std::string path = scratch / (steps.size() % 2 == 0 ? "t.json" : "t.json.gz");
        make_trace(recorded).save(path);
        const Trace loaded = load_trace(path);
        make_trace(recorded).save(scratch / "direct.json");
        make_trace(recorded).save(scratch / "t.tare");
        load_trace(scratch / "t.tare").save(scratch / "converted.json");
        RC_ASSERT(test::read_file(scratch / "converted.json") ==
                  test::read_file(scratch / "direct.json"));
        RC_ASSERT(lines_of(source_of(loaded)) == done);
        const auto times = [](const Span& span) { return std::pair{span.start_ns, span.end_ns}; };
        RC_ASSERT(std::ranges::equal(spans_of(loaded), spans_of(*recorded), {}, times, times));
    };
    EXPECT_TRUE(rc::check(property));
}

INSTANTIATE_TEST_SUITE_P(Strategies, Conformance, testing::ValuesIn(configurations()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace tare::detail
