// With default settings and a healthy disk, a recording drops nothing, in bounded memory.

#include <cstdlib>

#include "profiler/model/trace_source.hpp"
#include "tests/profiler/whole_programs.hpp"

namespace tare::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct Load {
    const char* kind;
    std::uint64_t threads;
    std::uint64_t each;
};

void PrintTo(const Load& load, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << load.kind << '_' << load.threads;
}

class KeepingUp : public WholePrograms {
protected:
    /// Returns how much more anonymous memory it had than without a recording, in MiB.
    [[nodiscard]] long record(const Load& load,
                              const std::string& settings = "TARE_TRACE=t.tare") const {
        const std::string command =
            std::string{R"( "$load" )"} + load.kind + ' ' + std::to_string(load.threads) + ' ';
        const Result with = run(settings + command + std::to_string(load.each));
        EXPECT_EQ(with.err, "");
        const long more_kib = std::stol(with.out) - std::stol(run(command + "1").out);
        return has_sanitizer ? 0 : more_kib / 1024;
    }
};

class KeepingUpWith : public KeepingUp, public testing::WithParamInterface<Load> {};

INSTANTIATE_TEST_SUITE_P(, KeepingUpWith,
                         testing::Values(Load{"plain", 1, 64'000'000}, Load{"plain", 4, 16'000'000},
                                         Load{"plain", 16, 4'000'000}, Load{"plain", 64, 1'000'000},
                                         Load{"plain", 10'000, 6'400},
                                         Load{"inputs", 1, 10'000'000},
                                         Load{"async", 1, 20'000'000},
                                         Load{"counter", 1, 20'000'000}),
                         testing::PrintToStringParamName());

TEST_P(KeepingUpWith, NothingIsDroppedAndMemoryIsBounded) {
    Load load = GetParam();
    if (has_sanitizer) {
        load = {load.kind, std::min<std::uint64_t>(load.threads, 100), load.each / 100};
    } else if (load.threads != 16 && std::getenv("TARE_LONG_TESTS") == nullptr) {
        load.each /= 4;  // The nightly workflow runs them all whole.
    }
    EXPECT_LE(record(load), 100);
    const Summary all = summary();
    EXPECT_EQ(all.dropped_ranges + all.dropped_marks + all.dropped_inputs, 0U);
    EXPECT_EQ(all.total.calls, load.threads * load.each);
}

TEST_F(KeepingUp, SpansThatEndOnAnotherThreadAllFindTheirEnds) {
    static_cast<void>(record({"handed_over", 2, 60'000}));
    EXPECT_EQ(calls("work"), 120'000U);
    EXPECT_EQ(summary().unfinished_ranges, 0U);
}

TEST_F(KeepingUp, PushesWithoutPopsAreCountedPastADepth) {
    const std::uint64_t pushes = has_sanitizer ? 200'000 : 8'000'000;
    EXPECT_LE(record({"unended", 1, pushes}, "TARE_TRACE=t.json"), 20);
    const Summary all = summary("t.json");
    EXPECT_EQ(all.total.calls, 131'072U);
    EXPECT_EQ(all.dropped_ranges, pushes - 131'072);
    EXPECT_THAT(all.warnings, Contains(HasSubstr("a push that has no pop")));
}

TEST_F(KeepingUp, ATagForEveryStepTakesNoMemoryForGood) {
    const std::uint64_t steps = has_sanitizer ? 20'000 : 1'000'000;
    EXPECT_LE(record({"tagged", 1, steps}), 20);  // Their texts alone have 35 MB.
    struct Checker final : detail::TraceVisitor {
        std::uint64_t right = 0;

        void end(const detail::Span& call) override {
            const std::string tag = call.details->kernel.value_or(detail::KernelCall{}).tag;
            right += tag == "the step that has the number " + std::to_string(right) ? 1U : 0U;
        }
    };
    Checker checker;
    detail::source_of(load_trace(scratch / "t.tare")).visit(checker);
    EXPECT_EQ(checker.right, steps);
}

}  // namespace
}  // namespace tare::test
