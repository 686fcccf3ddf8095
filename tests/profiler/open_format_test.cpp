// What a reader of .tare does with the files of earlier and later versions of tare.

#include <cstring>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/formats/chunks.hpp"
#include "profiler/record/events.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

namespace native = detail::native;
using testing::ElementsAre;
using testing::IsEmpty;

std::string unzipped(const char* name) {
    const Scratch scratch;
    return shell(scratch, "gzip -dc " + in_quotes(fixture(name))).out;
}

TEST(OpenFormat, AReaderPassesOverAChunkARecordAndAFieldThatItDoesNotKnow) {
    const native::FileHeader header{.extents = {{{sizeof(header), native::to_the_end}}}};
    std::string file{reinterpret_cast<const char*>(&header), sizeof(header)};
    const auto add = [&](auto type, std::uint32_t lane, std::initializer_list<char> bytes) {
        native::append_chunk(file, static_cast<native::ChunkType>(type), lane, 0,
                             std::string{bytes});
    };
    add(77, 1, {'n', 'e', 'w'});
    // Field 2 is its number, 90 is unknown, and 3 is its name.
    add(native::ChunkType::thread, 1, {2, 1, 5, 90, 2, -1, -1, 3, 2, 1, 't', 0});
    add(native::ChunkType::events, 1,
        {1,  1, 1,  'a',           // At 0 ns, the new name "a" begins.
         21, 0, 99, 3,   7, 7, 7,  // At 10 ns, a record of kind 99 has three bytes.
         41, 0, 3,  10,            // At 30 ns, the range ends, with fields:
         1,  1, 1,  70,  1, 9,     // no sequence number, one that is unknown,
         7,  1, 8,  0});           // and 4 ns of overhead.
    add(native::ChunkType::last_facts, 0, {60, 1, 1, 2, 1, 100, 0});

    const Scratch scratch;
    const Trace trace = load_trace(scratch.write("t.tare", file));
    const Decoded decoded{trace};
    EXPECT_EQ(decoded.threads.at(0).name, "t");
    ASSERT_EQ(outline(trace), "a");
    EXPECT_EQ(decoded.spans[0].corrected_ns(), 26);
    EXPECT_EQ(summarize(trace).duration_ns, 50);
    EXPECT_THAT(summarize(trace).warnings, IsEmpty());
}

TEST(OpenFormat, AReaderOfAKilledFilePassesOverEventsThatItDoesNotKnow) {
    std::string file = unzipped("killed_flight_format_2.tare.gz");
    const Scratch scratch;
    const std::string whole = outline(load_trace(scratch.write("whole.tare", file)));
    // Every calibration becomes an extension of the same length, of a type that is yet to come.
    constexpr std::size_t words = detail::words_for(sizeof(detail::EventCosts));
    const detail::Word known = detail::type_and_length(detail::Extension::event_costs, words);
    const detail::Word unknown = detail::type_and_length(3000, words);
    for (std::size_t at = 0; at + sizeof(known) <= file.size(); at += sizeof(known)) {
        if (std::memcmp(&file[at], &known, sizeof(known)) == 0) {
            std::memcpy(&file[at], &unknown, sizeof(unknown));
        }
    }
    const Trace later = load_trace(scratch.write("later.tare", file));
    EXPECT_FALSE(summarize(later).range_cost_ns);
    EXPECT_TRUE(outline(later) == whole);
    EXPECT_THAT(summarize(later).warnings, ElementsAre(testing::EndsWith("are unfinished.")));
}

// Each has 400 ranges with long names and then "last", inside "open". The oldest were discarded.
TEST(OpenFormat, AKilledFlightRecorderOfEachVersionOpensWhole) {
    const Scratch scratch;
    const auto summary_of = [&](const char* name) {
        return summarize(load_trace(scratch.write("t.tare", unzipped(name))),
                         {.sort_by = SortBy::name});
    };
    const Summary first = summary_of("killed_flight_format_1.tare.gz");
    // As the release that wrote it reads it.
    EXPECT_EQ(first.total.calls, 247U);
    EXPECT_EQ(first.unrecorded_ns, 439'345);
    EXPECT_EQ(first.total.measured.total_ns, 408'719);
    EXPECT_FALSE(first.total.corrected);

    const Summary second = summary_of("killed_flight_format_2.tare.gz");
    EXPECT_EQ(second.total.calls, 247U);
    EXPECT_EQ(second.unrecorded_ns, 350082);
    EXPECT_EQ(second.total.times().total_ns, 2564);
}

TEST(OpenFormat, VersionTwoOpensWhole) {
    const Scratch scratch;
    load_trace(fixture("trace_format_2.tare")).save(scratch / "t.json");
    EXPECT_EQ(read_file(scratch / "t.json"), read_file(fixture("trace_format_2.json")));
}

// Each has three orders, each with a dynamic range and a span, and then a kernel call.
TEST(OpenFormat, ARecordingOfVersionThreeOpensWhole) {
    const Scratch scratch;
    for (const auto& [path, calls, dynamic_ns] :
         {std::tuple{fixture("streamed_format_3.tare").string(), 11U, 6'244'955},
          {fixture("sampled_format_3.tare"), 8U, 6'237'373},
          {scratch.write("k.tare", unzipped("killed_format_3.tare.gz")), 11U, 6'377'172},
          {scratch.write("s.tare", unzipped("killed_sampled_format_3.tare.gz")), 8U, 6'322'179}}) {
        const Summary summary = summarize(load_trace(path), {.sort_by = SortBy::name});
        EXPECT_EQ(summary.total.calls, calls) << path;
        EXPECT_EQ(summary.rows.at(0).times().total_ns, dynamic_ns) << path;
        EXPECT_THAT(summary.rows.back().sources, ElementsAre(SourceLine{"orders.cpp", 8}));
        EXPECT_EQ(summary.counters.size(), summary.sampling ? 0U : 1U);
    }
}

// Each began paused, and was paused once more. Of the three calls of `wait`, one slept for 30 ms.
TEST(OpenFormat, ARecordingOfVersionFourOpensWhole) {
    const Scratch scratch;
    for (const auto& [path, calls, paused_ns, off_cpu_ns] :
         {std::tuple{fixture("slow_format_4.tare").string(), 158U, 50'176'664, 30'059'860},
          {fixture("sampled_format_4.tare"), 157U, 50'202'453, 30'119'471},
          {scratch.write("k.tare", unzipped("killed_slow_format_4.tare.gz")), 158U, 50'172'877,
           30'057'826}}) {
        const Summary summary = summarize(load_trace(path));
        EXPECT_EQ(summary.total.calls, calls) << path;
        EXPECT_EQ(summary.paused_ns, paused_ns) << path;
        EXPECT_EQ(std::ranges::find(summary.rows, "wait", &SummaryRow::name)->off_cpu_ns,
                  off_cpu_ns)
            << path;
    }
    const Trace functions = load_trace(fixture("functions_format_4.tare"));
    const Summary summary = summarize(functions, {GroupBy::function});
    const auto row = std::ranges::find(summary.rows, "order", &SummaryRow::name);
    EXPECT_EQ(row->function, "add_up");
    EXPECT_EQ(row->times().self_ns, 7'003'500);
}

}  // namespace
}  // namespace tare::test
