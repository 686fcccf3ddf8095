#include <csetjmp>
#include <thread>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>
#include <tare/tare.h>

#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare {
namespace {

using test::outline;
using testing::HasSubstr;

TEST(CApi, ItsRangesNestWithThoseOfCpp) {
    Recording recording;
    tare_set_thread_name("from C");
    tare_push(tare_name("outer"));
    {
        TARE_RANGE("inner");
        tare_mark(tare_name("mark"));
        tare_counter(tare_name("heap"), 3);
    }
    tare_push(tare_name(nullptr));
    pop();
    tare_pop();
    const Trace trace = recording.stop();
    EXPECT_EQ(outline(trace), "outer .inner ..!mark ..!heap .(null)");
    EXPECT_EQ(test::Decoded{trace}.threads.at(0).name, "from C");
    EXPECT_EQ(tare_name("outer"), tare_name_at("outer", nullptr, 0));
}

[[noreturn]] void fail_inside(std::jmp_buf& handler, int depth) {
    for (int level = 0; level < depth; ++level) {
        level % 2 == 0 ? tare_push(tare_name("c")) : push(Name{"cpp"});
    }
    std::longjmp(handler, 1);
}

/// Leaves `depth` ranges open by a longjmp, unwinds them, and goes on.
void catch_a_failure(int depth) {
    TARE_RANGE("catcher");
    std::jmp_buf handler;
    const tare_checkpoint_t here = tare_checkpoint();
    if (setjmp(handler) == 0) {
        fail_inside(handler, depth);
    }
    tare_unwind(here);
    tare_unwind(here);
    TARE_RANGE("after");
}

TEST(CApi, UnwindingEndsAllThatALongjmpLeftOpenInEveryMode) {
    for (const Options& options :
         {Options{}, Options{.clock = Clock::monotonic}, Options{.mode = sampling_mode()}}) {
        Recording recording{options};
        catch_a_failure(3);
        const Trace trace = recording.stop();
        EXPECT_EQ(outline(trace), "catcher .c ..cpp ...c .after");
        EXPECT_EQ(summarize(trace).ends_out_of_order, 0U);
    }
}

TEST(CApi, UnwindingEndsDroppedRangesToo) {
    Recording recording{{.memory_limit = 256 << 10}};
    catch_a_failure(40'000);
    const Summary summary = summarize(recording.stop());
    EXPECT_GT(summary.dropped_ranges, 0U);
    EXPECT_EQ(summary.total.calls + summary.dropped_ranges, 40'002U);
    EXPECT_EQ(summary.ends_out_of_order + summary.unmatched_ends, 0U);
}

TEST(CApi, ACheckpointFromBeforeTheRecordingEndsOnlyWhatIsInIt) {
    tare_checkpoint_t earlier = 0;
    {
        const Recording first;
        tare_push(tare_name("of the first"));
        earlier = tare_checkpoint();
    }
    Recording recording;
    tare_unwind(earlier);
    tare_push(tare_name("a"));
    tare_push(tare_name("b"));
    tare_unwind(earlier);
    const Trace trace = recording.stop();
    EXPECT_EQ(outline(trace), "a .b");
    EXPECT_EQ(summarize(trace).unmatched_ends, 0U);
}

TEST(CApi, AnotherThreadsCheckpointEndsNothing) {
    Recording recording;
    tare_checkpoint_t others = 0;
    std::jthread{[&] {
        TARE_MARK("joined");
        others = tare_checkpoint();
    }}.join();
    tare_push(tare_name("own"));
    tare_unwind(others);
    EXPECT_THAT(outline(recording.stop()), HasSubstr("own?"));
}

TEST(CApi, ItStartsStopsAndSavesAndSaysWhyItCannot) {
    const test::Scratch scratch;
    const std::string path = scratch / "t.tare";
    EXPECT_EQ(tare_stop(), -1);
    EXPECT_THAT(tare_last_error(), HasSubstr("nothing to stop"));
    {
        const Recording of_cpp;
        EXPECT_EQ(tare_start(), -1);
        EXPECT_THAT(tare_last_error(), testing::StartsWith("a recording is already running"));
    }
    ASSERT_EQ(tare_start(), 0);
    tare_push(tare_name("a"));
    EXPECT_EQ(tare_start(), -1);
    EXPECT_EQ(tare_save(path.c_str()), 0);
    EXPECT_EQ(outline(load_trace(path)), "a?");
    tare_pop();
    ASSERT_EQ(tare_stop(), 0);
    EXPECT_EQ(tare_save("/no/such/folder/t.json"), -1);
    EXPECT_THAT(tare_last_error(), HasSubstr("/no/such/folder"));
    EXPECT_EQ(tare_save(nullptr), -1);
    EXPECT_EQ(tare_save(path.c_str()), 0);
    EXPECT_EQ(outline(load_trace(path)), "a");
    std::jthread{[] { EXPECT_STREQ(tare_last_error(), ""); }}.join();
}

void leave_a_scope_early(bool returns) {
    TARE_SCOPE("scope");
    if (returns) {
        return;
    }
    TARE_SCOPE(__func__);
}

TEST(CApi, AScopeEndsWithItsBlockAndAChainSharesItsInstants) {
    for (const Options& options :
         {Options{}, Options{.clock = Clock::tsc}, Options{.clock = Clock::monotonic}}) {
        const tare_scope_t before = tare_scope_begin(tare_name("before the recording"));
        Recording recording{options};
        tare_chain_t chain = TARE_CHAIN_INIT;
        tare_chain_end(&chain);
        for (const char* name : {"one", "two"}) {
            tare_chain_next(&chain, tare_name(name));
            leave_a_scope_early(*name == 'o');
        }
        tare_scope_end(before);
        tare_chain_end(&chain);
        tare_chain_next(&chain, tare_name("again"));
        tare_chain_end(&chain);
        const Trace trace = recording.stop();
        EXPECT_EQ(outline(trace), "one .scope two .scope ..leave_a_scope_early again");
        EXPECT_EQ(test::spans_of(trace).at(0).end_ns, test::spans_of(trace).at(2).start_ns);
        EXPECT_EQ(summarize(trace).unmatched_ends, 0U);
    }
}

}  // namespace
}  // namespace tare
