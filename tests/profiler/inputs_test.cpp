#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/profiler/shaped.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using nlohmann::json;

template <class... Values>
void call(const Values&... values) {
    TARE_RANGE("op");
    TARE_INPUTS(values...);
}

json saved_arguments(const Trace& trace) {
    const Scratch scratch;
    trace.save(scratch / "t.json");
    return json::parse(read_file(scratch / "t.json"))["traceEvents"][1]["args"];
}

std::set<std::string> shapes_of(const Trace& trace) {
    std::set<std::string> shapes;
    for (const SummaryRow& row : summarize(trace, {GroupBy::shape}).rows) {
        shapes.insert(row.shape);
    }
    return shapes;
}

TEST(Inputs, AreSavedUnderPytorchsNames) {
    Recording recording;
    call(Shaped{{2, 3}, {1, 2}, Dtype::int64}, -7, 0.25, true, std::vector{1, 2}, "text",
         std::vector{Shaped{{4}, {1}}, undefined}, std::optional<int>{}, std::optional{~0ULL});
    const json arguments = saved_arguments(recording.stop());
    EXPECT_EQ(arguments["Input Dims"].dump(), "[[2,3],[],[],[],[],[],[[4],null],[],[]]");
    EXPECT_EQ(arguments["Input Strides"].dump(), "[[1,2],[],[],[],[],[],[[1],null],[],[]]");
    EXPECT_EQ(arguments["Input type"], (json{"long int", "Scalar", "Scalar", "Scalar", "ScalarList",
                                             "", "TensorList", "", "Scalar"}));
    EXPECT_EQ(arguments["Concrete Inputs"],
              (json{"", "-7", "0.25", "True", "[1, 2]", "", "", "", "18446744073709551615"}));
}

TEST(Inputs, OddOnesAreToldApartInMemoryAndInTheFileAlike) {
    Recording recording;
    call(1);
    call(undefined);
    call(Shaped{});
    call(Shaped{{0, 3}, {3, 1}});
    call(std::vector<Shaped>{});
    call(std::vector<Shaped>(1000, {{1}, {1}}));
    call(std::filesystem::path{"other"});
    const Trace trace = recording.stop();

    std::string thousand = "TensorList(1000)[[1]";
    for (int i = 1; i < 1000; ++i) {
        thousand += ",[1]";
    }
    const std::set<std::string> expected{"Scalar",     "UndefinedTensor", "float[]",
                                         "float[0,3]", "TensorList(0)[]", thousand + ']',
                                         "Other"};
    EXPECT_EQ(shapes_of(trace), expected);
    const Scratch scratch;
    trace.save(scratch / "t.json");
    EXPECT_EQ(shapes_of(load_trace(scratch / "t.json")), expected);
}

TEST(Inputs, AreCopiedAndAreEvaluatedOnlyWhileRecording) {
    int evaluated = 0;
    std::vector<int> list{1, 2};
    const auto run = [&] {
        TARE_RANGE("op");
        TARE_INPUTS(++evaluated, list);
    };
    run();
    Recording recording;
    run();
    list = {9, 9};
    EXPECT_EQ(saved_arguments(recording.stop())["Concrete Inputs"], (json{"1", "[1, 2]"}));
}

TEST(Inputs, SurviveEveryPlaceAtTheEndOfABlockAndMayBeLargerThanOne) {
    Recording recording;
    constexpr int calls = 30'000;
    for (int i = 0; i < calls; ++i) {
        call(std::vector<int>(static_cast<std::size_t>(i % 17), i));
    }
    call(std::vector<int>(100'000, 5));
    const Trace trace = recording.stop();
    const std::vector<Span> spans = spans_of(trace);
    ASSERT_EQ(spans.size(), calls + 1);
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const std::string value =
            spans[i].details->inputs.value_or(std::vector<detail::InputText>{}).at(0).value;
        ASSERT_EQ(value.empty() ? json::array() : json::parse(value),
                  i < calls ? json(std::vector(i % 17, i)) : json(std::vector(100'000, 5)));
    }
}

TEST(Inputs, ThatAreTooLargeToKeepAreCountedAndCostNoOtherEvent) {
    Recording recording{{.memory_limit = 1 << 20}};
    call(std::vector<int>(1'000'000));
    call(1);
    const Trace trace = recording.stop();
    EXPECT_EQ(outline(trace), "op op");
    EXPECT_EQ(shapes_of(trace), (std::set<std::string>{"", "Scalar"}));
    EXPECT_EQ(summarize(trace).dropped_inputs, 1U);
}

}  // namespace
}  // namespace tare::test
