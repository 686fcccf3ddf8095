// The .tare format, and streaming to it.

#include <zlib.h>

#include <csignal>
#include <cstring>
#include <map>
#include <random>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/cut.hpp"
#include "profiler/decode/live_layout.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string saved_as_json(const Trace& trace) {
    const Scratch scratch;
    trace.save(scratch / "t.json");
    return read_file(scratch / "t.json");
}

class Stream : public testing::Test {
protected:
    [[nodiscard]] Result run(const std::string& settings, const std::string& arguments) const {
        return shell(scratch,
                     settings + " TARE_TRACE=t.tare " + in_quotes(TARE_STREAMING_HOST) + arguments);
    }

    /// By the thread's name, as the host counted them.
    [[nodiscard]] std::map<std::string, std::uint64_t> counted() const {
        const std::string bytes = read_file(scratch / "counts");
        std::map<std::string, std::uint64_t> counts;
        for (std::size_t at = 0; at < bytes.size(); at += 8) {
            std::memcpy(&counts[std::to_string(at / 8)], &bytes[at], 8);
        }
        return counts;
    }

    /// The same, as the trace has them.
    [[nodiscard]] std::map<std::string, std::uint64_t> ended() const {
        struct Counter final : detail::TraceVisitor {
            std::map<std::string, std::uint64_t> counts;
            std::string name;

            void thread(const detail::ThreadInfo& info) override { name = info.name; }
            void end(const Span& range) override {
                counts[name] +=
                    !range.unfinished && (range.name == "literal" || range.name == "dynamic" ||
                                          range.name == "kernel")
                        ? 1U
                        : 0U;
            }
            void async_span(const Span& span, const detail::ThreadInfo& on) override {
                counts[on.name] += span.unfinished ? 0U : 1U;
            }
        };
        Counter counter;
        detail::source_of(load_trace(scratch / "t.tare")).visit(counter);
        return counter.counts;
    }

    Scratch scratch;
};

TEST_F(Stream, AFileHasEveryRangeAndNothingMoreOnceItsProgramHasReturned) {
    EXPECT_EQ(run("", "1 300000 return").said(), "");
    EXPECT_EQ(ended(), counted());
    EXPECT_THAT(summarize(load_trace(scratch / "t.tare")).warnings, IsEmpty());
    EXPECT_LT(std::filesystem::file_size(scratch / "t.tare"), 300'000 * 8U);
    EXPECT_EQ(scratch.files(), 2);
}

TEST_F(Stream, EveryRangeThatHadEndedOutlivesTheProgram) {
    std::mt19937 random{1};
    for (int round = 0; round < 12; ++round) {
        const std::string end = std::array<std::string, 4>{
            std::to_string(SIGINT), std::to_string(SIGKILL), std::to_string(SIGSEGV),
            "_exit"}[static_cast<std::size_t>(round % 4)];
        const std::string arguments = "4 " + std::to_string(1 + random() % 40'000) + ' ' + end;
        static_cast<void>(run("ulimit -c 0;", arguments));
        std::map<std::string, std::uint64_t> found = ended();
        for (const auto& [thread, count] : counted()) {
            // A thread may have ended one more than it had counted.
            EXPECT_THAT(found[thread] - count, testing::Le(1U))
                << arguments << ", thread " << thread;
        }
        const Trace trace = load_trace(scratch / "t.tare");
        EXPECT_THAT(outline(trace), HasSubstr(" .innermost? "));
        EXPECT_THAT(summarize(trace).warnings, ElementsAre(testing::EndsWith("are unfinished.")));
    }
}

TEST_F(Stream, AnOpenRangeKeepsItsInputsLongAfterItsBlockWasPacked) {
    static_cast<void>(run("", "1 500000 _exit"));
    EXPECT_THAT(summarize(load_trace(scratch / "t.tare"), {GroupBy::shape}).rows,
                testing::Contains(testing::AllOf(testing::Field(&SummaryRow::name, "open"),
                                                 testing::Field(&SummaryRow::shape, "Scalar"))));
}

TEST_F(Stream, ItCanBeReadWhileItRunsAndASecondRunLeavesItAlone) {
    const Result result = shell(
        scratch,
        "export TARE_TRACE=t.tare; host=" + in_quotes(TARE_STREAMING_HOST) +
            R"(; "$host" 1 20000 wait & while [ ! -e waiting ]; do sleep 0.01; done; mkdir other; cp --sparse=always t.tare other/;)"
            R"((cd other; TARE_TRACE=../t.tare "$host" 1 5 return); touch go; wait)");
    EXPECT_THAT(result.err, HasSubstr("t.tare is another process's trace"));
    EXPECT_EQ(ended().at("0"), 20'000U);
    EXPECT_EQ(summarize(load_trace(scratch / "other/t.tare")).total.calls, 20'003U);
}

TEST_F(Stream, AFlightRecorderOutlivesItsProgramAtAFixedSize) {
    for (const char* end : {"9", "return"}) {
        static_cast<void>(run("TARE_WHEN_FULL=keep_newest TARE_MEMORY_LIMIT=512KiB",
                              std::string{"1 300000 "} + end));
        const Trace trace = load_trace(scratch / "t.tare");
        EXPECT_THAT(outline(trace), testing::AllOf(testing::StartsWith("open? ."),
                                                   HasSubstr(".innermost? ..ended by the scope")));
        EXPECT_THAT(spans_of(trace).size(),
                    testing::AllOf(testing::Gt(20'000U), testing::Lt(45'000U)));
        EXPECT_EQ(summarize(trace).unmatched_ends, 0U);
    }
}

TEST_F(Stream, ADiskThatRefusesGivesCountedLossesAndOneWarning) {
    const Result result = run("ulimit -f 1024;", "1 600000 return");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("t.tare"));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    const Summary summary = summarize(load_trace(scratch / "t.tare"));
    EXPECT_GT(summary.dropped_ranges, 0U);
    EXPECT_EQ(summary.total.calls + summary.dropped_ranges, 600'003U);
}

TEST(Native, FormatOneOpensWhole) {
    for (const std::string name :
         {"trace_format_1", "trace_format_1_devices", "trace_format_1_capture"}) {
        EXPECT_EQ(saved_as_json(load_trace(fixture((name + ".tare").c_str()))),
                  with_local_async_id(read_file(fixture((name + ".json").c_str()))));
    }
    const Scratch scratch;
    ASSERT_EQ(
        shell(scratch, "gzip -dc " + in_quotes(fixture("killed_format_1.tare.gz")) + ">t.tare")
            .status,
        0);
    const Trace killed = load_trace(scratch / "t.tare");
    EXPECT_EQ(
        outline(killed),
        "open? .dynamic .kernel .literal .literal .!done .innermost? ..ended by the scope ~span");
    const Summary summary = summarize(killed, {.sort_by = SortBy::name});
    EXPECT_EQ(summary.counters.at(0).last, 5);
    EXPECT_THAT(summary.rows.at(4).sources, ElementsAre(SourceLine{"streaming_host.cpp", 33}));
    EXPECT_THAT(saved_as_json(killed), testing::AllOf(HasSubstr(R"("Concrete Inputs":["0","0.5"])"),
                                                      HasSubstr("kernel_call")));
}

TEST(Native, BareRangesOfAnyDepthAndManyNamesComeBackAmongOthers) {
    std::vector<Name> names;
    names.reserve(600);
    while (names.size() < names.capacity()) {
        names.emplace_back("bare " + std::to_string(names.size()));
    }
    // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): so that it
    // repeats.
    std::mt19937 random{1};
    Recording recording;
    for (int step = 0, depth = 0; step < 40'000; ++step) {
        // It climbs and falls by turns, further than one batch of bare events reaches.
        const bool climbs = step / 2000 % 2 == 0;
        if (const auto draw = random() % 1000; draw == 0) {
            TARE_MARK("mark");
            TARE_RANGE_DYNAMIC(std::to_string(step));
        } else if (depth == 0 || draw < (climbs ? 800U : 250U)) {
            push(names[random() % (step < 20'000 ? 3 : names.size())]);
            ++depth;
        } else {
            pop();
            --depth;
        }
    }
    const Trace trace = recording.stop();
    const Scratch scratch;
    trace.save(scratch / "t.tare");
    EXPECT_TRUE(saved_as_json(load_trace(scratch / "t.tare")) == saved_as_json(trace));
}

TEST(Native, NamesWithoutBoundComeBack) {
    Recording recording;
    for (int request = 0; request < 30'000; ++request) {
        TARE_RANGE_DYNAMIC("request " + std::to_string(request));
        TARE_RANGE("inside");
    }
    const Trace trace = recording.stop();
    const Scratch scratch;
    trace.save(scratch / "t.tare");
    EXPECT_TRUE(outline(load_trace(scratch / "t.tare")) == outline(trace));
}

TEST(Native, ACutFileGivesWhatIsWholeWithAWarningAndANewerOneIsRefused) {
    Scripted script;
    for (int range = 0; range < 40'000; ++range) {
        script.push("a").pop();
    }
    const Scratch scratch;
    script.trace().save(scratch / "t.tare");
    std::string bytes = read_file(scratch / "t.tare");
    const Summary cut =
        summarize(load_trace(scratch.write("cut.tare", bytes.substr(0, bytes.size() / 2))));
    EXPECT_THAT(cut.total.calls, testing::AllOf(testing::Gt(10'000U), testing::Lt(20'000U)));
    EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("cut off")));
    bytes[bytes.size() / 2] ^= 2;
    EXPECT_THAT(summarize(load_trace(scratch.write("bad.tare", bytes))).warnings,
                ElementsAre(HasSubstr("damaged")));
    bytes[8] = 3;
    EXPECT_THAT([&] { load_trace(scratch.write("new.tare", bytes)); },
                ThrowsMessage<std::runtime_error>(HasSubstr("Use a newer tare")));
}

/// So that damage gets past the checksums, to the code behind them.
void mend_checksums(std::string& bytes) {
    detail::native::ChunkHeader chunk{};
    for (std::size_t at = sizeof(detail::native::FileHeader); at + sizeof(chunk) <= bytes.size();
         at += sizeof(chunk) + chunk.bytes) {
        std::memcpy(&chunk, &bytes[at], sizeof(chunk));
        const std::string_view checked =
            std::string_view{bytes}.substr(at + 4, sizeof(chunk) - 4 + chunk.bytes);
        chunk.checksum = static_cast<std::uint32_t>(
            crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size()));
        std::memcpy(&bytes[at], &chunk, sizeof(chunk));
    }
}

/// A file that was killed, and one that was finished.
using EachVersion = testing::TestWithParam<std::pair<const char*, const char*>>;
INSTANTIATE_TEST_SUITE_P(
    Native, EachVersion,
    testing::Values(std::pair{"killed_format_1.tare.gz", "trace_format_1_devices.tare"},
                    std::pair{"killed_flight_format_2.tare.gz", "trace_format_2.tare"}));

// TARE_FUZZ_ROUNDS makes it longer.
TEST_P(EachVersion, DamagedFilesLoadOrAreRefusedButDoNoHarm) {
    const Scratch scratch;
    ASSERT_EQ(shell(scratch, "gzip -dc " + in_quotes(fixture(GetParam().first)) +
                                 ">k.tare; ln -s /dev/null out.json")
                  .status,
              0);
    const std::string killed = read_file(scratch / "k.tare");
    const std::string whole = read_file(fixture(GetParam().second));
    detail::native::LiveHeader live{};
    std::memcpy(static_cast<void*>(&live), killed.data(), sizeof(live));
    const char* const wanted = std::getenv("TARE_FUZZ_ROUNDS");
    const int rounds = wanted != nullptr ? std::stoi(wanted) : 600;
    std::mt19937 random{1};
    int loaded = 0;
    for (int round = 0; round < rounds; ++round) {
        const bool is_killed = round % 2 == 0;
        std::string bytes = is_killed ? killed : whole;
        for (auto changes = 1 + random() % 3; changes > 0; --changes) {
            const std::size_t part =
                std::array<std::size_t, 4>{0, live.names.offset, live.slots_offset,
                                           live.slots_offset + live.events_offset}[random() % 4];
            bytes[is_killed ? part + random() % 240 : random() % bytes.size()] = static_cast<char>(
                std::array<unsigned long, 4>{0, 0xFF, 0x7F, random()}[random() % 4]);
        }
        if (!is_killed) {
            mend_checksums(bytes);
        }
        try {
            const Trace trace = load_trace(scratch.write("t.tare", bytes));
            EXPECT_GE(summarize(trace, {GroupBy::shape, SortBy::self, true}).total.measured.self_ns,
                      0);
            trace.save(scratch / "out.json");
            ++loaded;
        } catch (const std::runtime_error& error) {
            EXPECT_THAT(error.what(), HasSubstr("t.tare: "));
        }
    }
    EXPECT_TRUE(loaded > rounds / 2 && loaded < rounds) << loaded;
}

TEST(Cut, AFileRemembersThatItWasCutOrMadeFromADamagedOne) {
    Scripted script;
    for (int range = 0; range < 40'000; ++range) {
        script.at(10 * range).push("a").at(10 * range + range % 10).pop();
    }
    const Scratch scratch;
    const Trace whole = script.trace();
    whole.save(scratch / "t.tare");
    const std::string bytes = read_file(scratch / "t.tare");
    const Trace damaged = load_trace(scratch.write("half.tare", bytes.substr(0, bytes.size() / 2)));
    for (const auto& [trace, cut, warning] :
         {std::tuple{whole, detail::Cut{.least_ns = 9}, "shorter than 9 ns were cut out"},
          {whole, detail::Cut{100, 300}, "from 100 ns to 300 ns"},
          {damaged, detail::Cut{}, "cut off or damaged"}}) {
        detail::make_trace(std::make_shared<detail::CutTrace>(trace, cut)).save(scratch / "a.tare");
        load_trace(scratch / "a.tare").save(scratch / "b.json");
        load_trace(scratch / "b.json").save(scratch / "c.tare");
        const Summary summary = summarize(load_trace(scratch / "c.tare"));
        EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr(warning)));
        EXPECT_EQ(summary.duration_ns == 200, cut.from_ns == 100);
    }
}

TEST(Cut, KeepsWhatOverlapsItAndLastsLongEnough) {
    Scripted script;
    script.push("root")
        .push("early")
        .at(10)
        .pop()
        .push("across")
        .at(20)
        .push("short")
        .mark("in short")
        .at(21)
        .pop();
    script.at(30)
        .pop()
        .push("long")
        .at(31)
        .mark("in long")
        .at(60)
        .pop()
        .at(70)
        .push("late")
        .mark("late")
        .at(90)
        .pop()
        .pop();
    const Trace whole = script.trace();
    const auto cut = [&](const detail::Cut& part) {
        return detail::make_trace(std::make_shared<detail::CutTrace>(whole, part));
    };
    EXPECT_EQ(outline(cut({})), outline(whole));
    EXPECT_EQ(outline(cut({15, 50})), "root .across ..short ...!in short .long ..!in long");
    EXPECT_EQ(outline(cut({15, 50, 5})), "root .across ..!in short .long ..!in long");
    EXPECT_EQ(summarize(cut({15, 50})).total.measured.total_ns, 35);
    EXPECT_EQ(outline(cut({0, 100, 25})), "root .!in short .long ..!in long .!late");
}

}  // namespace
}  // namespace tare::test
