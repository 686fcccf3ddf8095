// perf's samples, from its text to summaries and folded stacks.

#include <sstream>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/loaded_trace.hpp"
#include "profiler/analysis/perf/function_join.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;

detail::PerfSamples read_perf_script(const std::string& text) {
    detail::PerfScriptReader reader;
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line);) {
        reader.add_line(line);
    }
    return std::move(reader).finish();
}

TEST(PerfScript, AnyNameOfAThreadOrAFunctionIsReadAsItIs) {
    const detail::PerfSamples read = read_perf_script(
        "pool 1/2: 3  70/71  12.000000500:     500250 \n"
        "\t    7f28f8b7b003 Lazy:f (x) (/tmp/perf-70.map)\n"
        "\t           107fb [unknown] (/opt/my app (1)/liblua.so.0)\n"
        "\t             9d0 [unknown] ([vdso])\n"
        "\t           27304 __libc_start_main@@GLIBC_2.34 (/lib/libc.so.6 (deleted))\n\n"
        "tare packer    70/72  12.000000600:     500250 \n\t 1 pack (/lib/libtare.so)\n\n"
        "pool 1/2: 3  70/71  11.999999999:        100 \n\n"
        ":-1    70/-1    12.000000700:     500250 \n\t 1 do_exit ([kernel.kallsyms])\n\n"
        "app    70/70  12.000000800: PERF_RECORD_LOST lost 17\n");
    ASSERT_EQ(read.processes.at(70).size(), 1U);
    const auto& [name, samples] = read.processes.at(70).at(71);
    EXPECT_EQ(name, "pool 1/2: 3");
    ASSERT_EQ(samples.size(), 2U);
    EXPECT_EQ(read.stacks[samples[0].stack], "[unknown]");
    EXPECT_EQ(samples[1].at_ns, 12'000'000'500);
    EXPECT_EQ(samples[1].period_ns, 500'250U);
    EXPECT_EQ(read.stacks[samples[1].stack],
              "__libc_start_main\n[vdso]\n[liblua.so.0]\nLazy:f (x)");
    EXPECT_EQ(read.lost, 17U);
    EXPECT_THROW(read_perf_script("something that perf does not print\n"), std::runtime_error);

    for (const std::string odd : {"tare worker", "two\nlines", "\ttabbed"}) {
        const std::string sample = odd + " 70/71 12.000000500: 500250 \n\t 1 work (/bin/app)\n\n";
        const detail::PerfSamples::Thread thread =
            read_perf_script(sample + sample).processes.at(70).at(71);
        EXPECT_THAT(odd, testing::EndsWith(thread.name));
        EXPECT_EQ(thread.samples.size(), 2U) << odd;
    }
}

/// Process 5 began at 10 s. Its thread 6 has `outer` from 100 to 900 µs, and `inner` from 400 to
/// 600.
Trace with_functions() {
    const auto ranges = std::make_shared<detail::LoadedTrace>();
    ranges->known.start_monotonic_ns = 10'000'000'000;
    ranges->known.duration_ns = 2'000'000;
    ranges->known.pauses = {{1'500'000, 2'000'000}};
    auto& spans = ranges->tracks
                      .emplace_back(detail::Track{
                          {.process = 5, .number = 1, .name = "main", .system_thread = 6}})
                      .spans;
    for (const auto& [name, start_ns, end_ns] :
         {std::tuple{"outer", 100'000, 900'000}, {"inner", 400'000, 600'000}}) {
        detail::Span& span = spans.emplace_back(static_cast<std::uint32_t>(spans.size()));
        ranges->give_name(span, name);
        span.start_ns = start_ns;
        span.end_ns = end_ns;
    }
    std::string text;
    const auto sample = [&](const char* ids, const char* time,
                            const std::vector<const char*>& frames) {
        text += std::string{"app "} + ids + ' ' + time + ": 100000\n";
        for (const char* const frame : frames) {
            text += std::string{"\t1 "} + frame + " (/app)\n";
        }
    };
    sample("5/6", "9.999000000", {"load"});
    sample("5/6", "10.000200000", {"copy", "parse", "main", "start"});
    sample("5/6", "10.000300000", {"parse", "main", "start"});
    sample("5/6", "10.000500000", {"hash", "find", "main", "start"});
    sample("5/6", "10.000700000", {"copy", "parse", "main", "start"});
    sample("5/6", "10.001600000", {"while_paused"});
    sample("5/7", "10.000500000", {"other_thread"});
    const std::vector<detail::ProcessTrace> joined =
        join_functions({{5, detail::make_trace(ranges)}}, read_perf_script(text));
    return joined.at(0).trace;
}

TEST(Functions, EachSampleGoesToTheInnermostRangeOfItsThreadInEveryFormat) {
    const Scratch scratch;
    for (const char* const file : {"t.tare", "t.json"}) {
        with_functions().save(scratch / file);
        const Trace trace = load_trace(scratch / file);
        std::vector<std::string> rows;
        for (const SummaryRow& row : summarize(trace, {GroupBy::function}).rows) {
            rows.push_back(row.name + ' ' + row.function + ' ' +
                           std::to_string(row.times().self_ns));
        }
        EXPECT_THAT(rows, ElementsAre("outer copy 200000", "(outside all ranges) load 100000",
                                      "(outside all ranges) other_thread 100000",
                                      "inner hash 100000", "outer parse 100000"))
            << file;
        const Summary by_name = summarize(trace);
        EXPECT_EQ(by_name.total.calls, 2U);
        EXPECT_EQ(by_name.outside_functions.size(), 2U);
    }
}

TEST(Functions, FoldedStacksGoFromRangesDownIntoThemAndKeepTheRangesTimes) {
    const Scratch scratch;
    with_functions().save(scratch / "t.folded");
    EXPECT_EQ(read_file(scratch / "t.folded"),
              "outer;parse 100000\nouter;parse;copy 200000\nouter 300000\n"
              "outer;inner;hash 100000\nouter;inner 100000\nload 100000\nother_thread 100000\n");
}

}  // namespace
}  // namespace tare::test
