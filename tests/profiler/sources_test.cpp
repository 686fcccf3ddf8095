#include <gmock/gmock.h>

#include <tare/analysis.hpp>
#include <tare/tare.h>
#include <tare/tare.hpp>

#include "tests/scratch.hpp"

namespace tare {
namespace {

using testing::ElementsAre;

TEST(Sources, EachCallSitesFileAndLineReachTheSummaryThroughEveryModeAndFormat) {
    for (const Mode& mode : {Mode{}, sampling_mode()}) {
        Recording recording{{.mode = mode}};
        constexpr std::uint32_t line = __LINE__;
        for (int round = 0; round < 2; ++round) {
            TARE_RANGE("at two lines");
            TARE_RANGE("at two lines");
            TARE_RANGE_DYNAMIC("by text");
            tare_push(tare_name_at("in a script", "dir/\"a\".lua", 12));
            tare_pop();
        }
        const Trace trace = recording.stop();
        const test::Scratch scratch;
        for (const char* file : {"t.tare", "t.json"}) {
            trace.save(scratch / file);
            const std::vector<SummaryRow> rows =
                summarize(load_trace(scratch / file), {.sort_by = SortBy::name}).rows;
            EXPECT_THAT(rows.at(0).sources, ElementsAre(SourceLine{__FILE__, line + 2},
                                                        SourceLine{__FILE__, line + 3}));
            EXPECT_THAT(rows.at(1).sources, testing::IsEmpty());
            EXPECT_THAT(rows.at(2).sources, ElementsAre(SourceLine{"dir/\"a\".lua", 12}));
        }
    }
}

TEST(Sources, JsonListsOnlyTheCallSitesOfItsOwnNamesAndSixteenOfEach) {
    tare_name_at("never recorded", "unused.lua", 1);
    Recording recording;
    for (int line = 1; line <= 100; ++line) {
        tare_push(tare_name_at("everywhere", "many.lua", line));
        tare_pop();
    }
    const test::Scratch scratch;
    recording.stop().save(scratch / "t.json");
    EXPECT_THAT(test::read_file(scratch / "t.json"),
                testing::Not(testing::HasSubstr("unused.lua")));
    EXPECT_THAT(summarize(load_trace(scratch / "t.json")).rows.at(0).sources, testing::SizeIs(16));
}

}  // namespace
}  // namespace tare
