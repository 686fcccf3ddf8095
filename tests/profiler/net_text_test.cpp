// The names and times of a net's dump, apart from any tracer.

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/tracer/linearizer.hpp"
#include "profiler/tracer/operator_text.hpp"
#include "profiler/tracer/sampler.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<std::int64_t>;

TEST(NetNames, AShardIsTheDigitsAfterTheLastMark) {
    for (const auto& [blob, shard] : {std::pair{"ABCDEFshard:1705!!A", 1705},
                                      {"ABCDEFshard:4324!!Ashard:01220b", 1220},
                                      {"ABCDEFsha:222", -1},
                                      {"FC:shard:0", 0},
                                      {"FC:shard:10", 10},
                                      {"FC:shard:15", 15},
                                      {"shard:", -1},
                                      {"shard:x", -1},
                                      {"shard:-3", -1},
                                      {"shard:99999999999999999999", -1}}) {
        EXPECT_EQ(detail::shard_of(blob), shard) << blob;
    }
}

TEST(NetNames, AnOperatorTakesTheShardThatItsBlobsAgreeOn) {
    EXPECT_EQ(detail::trace_name({"FC", {"x", "w/shard:3"}, {"y"}}), "FC:3");
    EXPECT_EQ(detail::trace_name({"FC", {"w/shard:3"}, {"y/shard:3"}}), "FC:3");
    EXPECT_EQ(detail::trace_name({"FC", {"w/shard:3"}, {"y/shard:4"}}), "FC");
    EXPECT_EQ(detail::blobs_text({"FC", {"a", "b"}, {"c"}}), "I: a; b; O: c; ");
}

TEST(NetNames, OnlyAWholeEntryOfTheListIsTraced) {
    for (const auto& [name, traced] : {std::pair{"train", true},
                                       {"eval", true},
                                       {"tra", false},
                                       {"", false},
                                       {"train,,eval", false}}) {
        EXPECT_EQ(detail::is_traced(name, {.names = "train,,eval"}), traced) << name;
    }
}

TEST(Linearizer, MovesTimesApartAndTakesThatBack) {
    const auto linearized = [](Numbers times) {
        std::ranges::transform(times, times.begin(), detail::Linearizer{});
        return times;
    };
    EXPECT_THAT(linearized({10, 10, 10, 20}), ElementsAre(10, 11, 12, 20));
    EXPECT_THAT(linearized({0, 1, 2, 3}), ElementsAre(0, 2, 4, 6));
    EXPECT_THAT(linearized({0, 0, 0, 0, 2, 5, 50}), ElementsAre(0, 1, 2, 3, 5, 6, 50));
    EXPECT_THROW(linearized({5, 4}), std::logic_error);
}

TEST(NetDump, FormatOneOpensWhole) {
    const Trace trace = load_trace(fixture("net_dump_format_1.json"));
    EXPECT_EQ(outline(trace), "FC:2 .copy");
    EXPECT_EQ(trace.dropped_ranges(), 3U);
    const Scratch scratch;
    trace.save(scratch / "t.json");
    EXPECT_THAT(read_file(scratch / "t.json"), HasSubstr(R"("blobs":"I: w/shard:2; O: y; ")"));
}

}  // namespace
}  // namespace tare::test
