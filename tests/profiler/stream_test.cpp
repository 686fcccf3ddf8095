// A recording lives in its file, whatever becomes of its program or its disk.

#include <csignal>
#include <cstring>
#include <map>
#include <random>

#include "profiler/decode/native/chunk_index.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/whole_programs.hpp"

namespace tare::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Counts = std::map<std::string, std::uint64_t>;

class Stream : public WholePrograms {
protected:
    [[nodiscard]] Result record(const std::string& settings, const std::string& arguments) const {
        return run("rm -f t.*; export TARE_TRACE=t.tare; " + settings + R"( "$streaming" )" +
                   arguments);
    }

    /// By the thread's name, as the host counted them.
    [[nodiscard]] Counts counted() const {
        const std::string bytes = read_file(scratch / "counts");
        Counts counts;
        for (std::size_t at = 0; at < bytes.size(); at += 8) {
            std::memcpy(&counts[std::to_string(at / 8)], &bytes[at], 8);
        }
        return counts;
    }

    /// The same, as the trace has them. A sampled one also has those that were open.
    [[nodiscard]] Counts ended(const std::string& name = "t.tare") const {
        struct Counter final : detail::TraceVisitor {
            Counts counts;
            std::string name;

            void thread(const detail::ThreadInfo& info) override { name = info.name; }
            void end(const Span& range) override {
                constexpr detail::SampledCalls traced{.calls = 1};
                if (!range.unfinished && (range.name == "literal" || range.name == "dynamic" ||
                                          range.name == "kernel" || range.name.starts_with("xx"))) {
                    counts[name] += range.details != nullptr
                                        ? range.details->sampled.value_or(traced).calls
                                        : 1;
                }
            }
            void async_span(const Span& span, const detail::ThreadInfo& on) override {
                counts[on.name] += span.unfinished ? 0U : 1U;
            }
        };
        Counter counter;
        detail::source_of(load_trace(scratch / name)).visit(counter);
        return counter.counts;
    }

    /// Runs the script with the folder `small` on a disk of 3 MiB, and copies the trace out.
    [[nodiscard]] std::optional<Result> on_small_disk(const std::string& script) const {
        if (run("mkdir -p small; unshare -rm mount -t tmpfs none small").status != 0) {
            return std::nullopt;
        }
        return run(
            "export streaming; unshare -rm sh -c 'mount -t tmpfs -o size=3m none small; "
            "export TARE_TRACE=small/t.tare; " +
            script + "; cp small/t.tare .'");
    }
};

TEST_F(Stream, AFileHasEveryRangeAndNothingMoreOnceItsProgramHasReturned) {
    EXPECT_EQ(record("", "1 300000 return").said(), "");
    EXPECT_EQ(ended(), counted());
    EXPECT_THAT(summary().warnings, IsEmpty());
    EXPECT_LT(std::filesystem::file_size(scratch / "t.tare"), 300'000 * 12U);
    EXPECT_EQ(scratch.files(), 2);
}

using ModeAndName = std::tuple<const char*, const char*>;
class StreamInEvery : public Stream, public testing::WithParamInterface<ModeAndName> {};

INSTANTIATE_TEST_SUITE_P(
    ModeAndFormat, StreamInEvery,
    testing::Combine(testing::Values("TARE_MODE=trace", "TARE_MODE=sample", "TARE_CLOCK=monotonic",
                                     "TARE_WHEN_FULL=keep_newest"),
                     testing::Values("t.tare", "t.json", "t.json.gz", "t.folded")));

TEST_P(StreamInEvery, EveryRangeThatHadEndedOutlivesTheProgram) {
    const auto [mode, name] = GetParam();
    const bool is_sampled = std::string_view{mode}.ends_with("sample");
    std::mt19937 random{1};
    for (const std::string& end :
         {std::to_string(SIGINT), std::to_string(SIGKILL), std::to_string(SIGSEGV),
          std::string{"_exit"}, std::string{"exec"}}) {
        const std::string arguments = "4 " + std::to_string(1 + random() % 30'000) + ' ' + end;
        // An older trace has the name.
        static_cast<void>(record(std::string{"cp "} + in_quotes(fixture("trace_format_1.json")) +
                                     name + "; " + mode + " TARE_TRACE=" + name,
                                 arguments));
        Counts found = ended(name);
        for (auto [thread, count] : counted()) {
            count -= is_sampled ? (count + 61) / 64 : 0;  // Its asynchronous spans.
            // A thread may have ended one more than it had counted.
            EXPECT_THAT(found[thread] - count, testing::Le(1U))
                << arguments << ", thread " << thread;
        }
        const Trace trace = load_trace(scratch / name);
        EXPECT_THAT(outline(trace), HasSubstr(is_sampled ? " .innermost " : " .innermost? "));
        EXPECT_THAT(summarize(trace).warnings, ElementsAre(testing::EndsWith("are unfinished.")));
    }
}

TEST_P(StreamInEvery, AnExitLeavesOnlyTheTraceThatWasAskedFor) {
    const auto [mode, name] = GetParam();
    EXPECT_EQ(record(std::string{mode} + " TARE_TRACE=" + name, "1 2 return").said(), "");
    EXPECT_THAT(files("t."), ElementsAre(name));
    if (std::string_view{name}.ends_with("folded")) {
        EXPECT_TRUE(std::string_view{mode}.ends_with("sample") ||
                    read_file(scratch / name).starts_with("open"));
    } else {
        EXPECT_EQ(ended(name), counted());
    }
}

TEST_F(Stream, AnOpenRangeKeepsItsInputsLongAfterItsBlockWasPacked) {
    static_cast<void>(record("", "1 500000 _exit"));
    EXPECT_THAT(summarize(load_trace(scratch / "t.tare"), {GroupBy::shape}).rows,
                Contains(testing::AllOf(testing::Field(&SummaryRow::name, "open"),
                                        testing::Field(&SummaryRow::shape, "Scalar"))));
}

TEST_F(Stream, ItCanBeReadWhileItRunsAndASecondRunLeavesItAlone) {
    const Result result = record("", R"sh(1 20000 wait & while [ ! -e waiting ]; do sleep 0.01; done
        # cp is no reader of live files, so the packer must not move a block meanwhile.
        kill -STOP $!; while grep -qv ') T ' /proc/$!/task/*/stat; do sleep 0.01; done
        mkdir other; cp --sparse=always t.tare other/; kill -CONT $!
        (cd other; TARE_TRACE=../t.tare "$streaming" 1 5 return); touch go; wait)sh");
    EXPECT_THAT(result.err, HasSubstr("t.tare is another process's trace"));
    EXPECT_EQ(ended().at("0"), 20'000U);
    EXPECT_EQ(summary("other/t.tare").total.calls, 20'003U);
}

TEST_F(Stream, AReaderKeepsAWholeTraceWhileItsProgramExits) {
    static_cast<void>(
        record("", "1 400000 wait & while [ ! -e waiting ]; do sleep 0.01; done; sleep 0.1"));
    const Trace opened_before = load_trace(scratch / "t.tare");
    static_cast<void>(scratch.write("go", ""));
    while (!summary().warnings.empty()) {
        ASSERT_THAT(summary().warnings, testing::Not(Contains(HasSubstr("damaged"))));
    }
    EXPECT_EQ(summarize(opened_before).total.calls, 400'003U);
    EXPECT_EQ(summary().total.calls, 400'003U);
}

TEST_F(Stream, ACutFileHasTheRangesBeforeTheCut) {
    ASSERT_EQ(record("", "1 300000 return; head -c 600000 t.tare >t.cut.tare").status, 0);
    EXPECT_GT(calls("literal", "t.cut.tare"), 30'000U);
    EXPECT_THAT(summary("t.cut.tare").warnings, Contains(HasSubstr("cut off")));
}

TEST_F(Stream, AFlightRecordersRangesAndDropsAddUpHoweverItEnds) {
    for (const char* end : {"9", "return"}) {
        static_cast<void>(record("TARE_WHEN_FULL=keep_newest TARE_MEMORY_LIMIT=512KiB",
                                 std::string{"1 299000 "} + end));
        const Trace trace = load_trace(scratch / "t.tare");
        EXPECT_THAT(outline(trace), testing::AllOf(testing::StartsWith("open? ."),
                                                   HasSubstr(".innermost? ..ended by the scope")));
        const Summary all = summarize(trace);
        EXPECT_THAT(all.total.calls, testing::AllOf(testing::Gt(15'000U), testing::Lt(45'000U)));
        EXPECT_EQ(all.total.calls + all.dropped_ranges, 299'003U);
        EXPECT_EQ(all.unmatched_ends, 0U);
        EXPECT_LT(std::filesystem::file_size(scratch / "t.tare"), 2U << 20);
    }
}

TEST_F(Stream, AFlightRecorderThatIsKilledAmidItsDiscardsAddsUp) {
    for (int round = 0; round < 8; ++round) {
        static_cast<void>(
            record("TARE_WHEN_FULL=keep_newest TARE_MEMORY_LIMIT=512KiB", "4 60000 9"));
        std::uint64_t ranges = 0;
        for (const auto& [thread, count] : counted()) {
            ranges += count;
        }
        // Beside those that it counted, a thread may have its open range, and two inside that.
        EXPECT_LE(summary().total.calls + summary().dropped_ranges - ranges, 4 * 3U);
    }
}

TEST_F(Stream, AFileThatCannotGrowGivesCountedLossesAndOneWarning) {
    for (const char* end : {"return", "9"}) {
        const Result result = record("ulimit -f 1024;", std::string{"1 600000 "} + end);
        EXPECT_GT(summary().dropped_ranges, 0U);
        EXPECT_EQ(summary().total.calls + summary().dropped_ranges, 600'003U);
        if (std::string_view{end} == "return") {
            EXPECT_THAT(result.err, HasSubstr("File too large"));
            EXPECT_EQ(lines_in(result.err), 1) << result.err;
        }
    }
}

TEST(LiveProgress, ALaterChunkDoesNotHideTheDropsThatCameAfterIt) {
    detail::native::Progress header;
    header.now.nanoseconds = 100;
    header.losses.ranges = 9;
    detail::native::Progress chunk = header;
    chunk.now.nanoseconds = 200;
    chunk.losses.ranges = 5;
    const detail::native::Progress later = detail::native::later_of(header, chunk);
    EXPECT_EQ(later.now.nanoseconds, 200U);
    EXPECT_EQ(later.losses.ranges, 9U);
}

TEST_F(Stream, AFullDiskIsNamedAndKeepsWhatItHas) {
    for (const char* settings : {"", "TARE_WHEN_FULL=keep_newest"}) {
        const std::optional<Result> result =
            on_small_disk(settings + std::string{R"( "$streaming" 1 1500000 return)"});
        if (!result) {
            GTEST_SKIP() << "no disk can be mounted here";
        }
        const Summary all = summary();
        EXPECT_GT(all.total.calls, 50'000U) << settings;
        EXPECT_EQ(all.total.calls + all.dropped_ranges, 1'500'003U) << settings;
        EXPECT_THAT(all.warnings, ElementsAre(HasSubstr("the disk was full")));
        EXPECT_THAT(result->err, HasSubstr("the disk was full"));
        EXPECT_EQ(lines_in(result->err), 1) << result->err;
    }
}

TEST_F(Stream, ADiskThatFaultsWhenItIsFullLeavesTheProgramAlive) {
    // With no way to reserve pages, a full disk faults as a copy-on-write one does.
    const std::optional<Result> result =
        on_small_disk("TARE_WHEN_FULL=keep_newest " + std::string{TARE_OLDER_KERNEL} +
                      R"( "$streaming" 1 1500000 return; echo $?)");
    if (!result || result->out == "77\n" || has_thread_sanitizer) {
        GTEST_SKIP() << "it needs a disk of its own, seccomp and no ThreadSanitizer";
    }
    EXPECT_EQ(result->out, "0\n");
    EXPECT_EQ(lines_in(result->err), 1) << result->err;
    const Summary all = summary();
    EXPECT_GT(all.total.calls, 50'000U);
    EXPECT_NEAR(static_cast<double>(all.total.calls + all.dropped_ranges), 1'500'003, 3'000);
    EXPECT_THAT(all.warnings, Contains(HasSubstr("the disk was full")));
}

}  // namespace
}  // namespace tare::test
