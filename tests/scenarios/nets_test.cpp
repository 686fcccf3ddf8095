#include <latch>
#include <random>
#include <set>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "scenarios/nets/executor.hpp"
#include "tests/scratch.hpp"

namespace tare::nets {
namespace {

using testing::ElementsAre;
using Blobs = std::vector<std::string>;

Operator op(Blobs inputs, Blobs outputs, const std::function<void()>& work = [] {}) {
    return {{"Op", std::move(inputs), std::move(outputs)}, [work](int /*stream*/) {
                work();
                return std::future<void>{};
            }};
}

std::vector<Indices> chains_of(const std::vector<Operator>& operators) {
    const std::vector<Task> tasks = tasks_of(operators);
    std::vector<Indices> chains(tasks.size());
    std::ranges::transform(tasks, chains.begin(), &Task::operators);
    return chains;
}

void launch_plainly(Launch& launch) { launch(); }

TEST(TaskGraph, ReadsAndWritesOrderOperatorsWithNoEdgeToSpare) {
    const std::vector operators{op({}, {"a"}), op({"a"}, {"b"}),      op({"a"}, {"c"}),
                                op({}, {"a"}), op({"b", "a"}, {"a"}), op({}, {"d"}),
                                op({}, {"d"})};
    EXPECT_EQ(parents_of(operators), (std::vector<Indices>{{}, {0}, {0}, {1, 2}, {3}, {}, {5}}));
}

TEST(TaskGraph, AFanOutStandsAloneAndAJoinStartsAChain) {
    const std::vector operators{op({}, {"a"}),     op({"a"}, {"b"}), op({"b"}, {"c"}),
                                op({"c"}, {"c2"}), op({"b"}, {"d"}), op({"c2", "d"}, {"e"}),
                                op({"e"}, {"f"})};
    EXPECT_EQ(chains_of(operators), (std::vector<Indices>{{0}, {1}, {2, 3}, {4}, {5, 6}}));
}

TEST(TaskGraph, AnAsynchronousOperatorChainsOnlyToOneThatCanFollowItOnItsDevice) {
    std::vector operators{op({}, {"a"}), op({"a"}, {"b"})};
    operators[0].is_async = true;
    EXPECT_EQ(chains_of(operators).size(), 2U);
    operators[1].supports_async_scheduling = true;
    EXPECT_EQ(chains_of(operators).size(), 1U);
    operators[1].description.device_type = 1;
    EXPECT_EQ(chains_of(operators).size(), 2U);
}

TEST(Executor, RandomNetsGiveWhatRunningThemInOrderGives) {
    std::mt19937 random{1};
    for (int net = 0; net < 30; ++net) {
        std::array<std::uint64_t, 8> blobs{};
        std::vector<Operator> operators;
        for (std::uint64_t index = 0; index < 40; ++index) {
            const std::array<std::size_t, 3> used{random() % 8, random() % 8, random() % 8};
            operators.push_back(op({std::to_string(used[0]), std::to_string(used[1])},
                                   {std::to_string(used[2])}, [&blobs, used, index] {
                                       blobs[used[2]] =
                                           blobs[used[0]] * 31 + blobs[used[1]] + index;
                                   }));
            operators.back().description.device_type = static_cast<int>(random() % 2);
        }
        for (const Operator& each : operators) {
            each.run(0);
        }
        const auto expected = std::exchange(blobs, {});
        Executor{operators}.run(launch_plainly);
        EXPECT_EQ(blobs, expected);
    }
}

TEST(Executor, IndependentTasksRunAtOnceAndAChildWaitsForCompletion) {
    std::latch both{2};
    bool completed = false;
    bool seen = false;
    std::vector operators{op({}, {"a"}, [&] { both.arrive_and_wait(); }), op({}, {"b"}),
                          op({"a", "b"}, {"c"}, [&] { seen = completed; })};
    operators[1].is_async = true;
    operators[1].run = [&](int /*stream*/) {
        both.arrive_and_wait();
        // Deferred, so that it completes only if the executor waits for it.
        return std::async(std::launch::deferred, [&] { completed = true; });
    };
    Executor{operators}.run(launch_plainly);
    EXPECT_TRUE(seen);
}

TEST(Executor, StreamsTakeTurnsOnAGpuOnly) {
    for (const int device_type : {0, 1}) {
        std::vector<int> streams;
        Operator only = op({}, {"a"});
        only.description.device_type = device_type;
        Executor executor{{only}, {.workers = 1, .streams_per_gpu = 3}};
        for (int run = 0; run < 4; ++run) {
            executor.run([&](Launch& launch) { streams.push_back(launch.stream); });
        }
        EXPECT_THAT(streams, ElementsAre(0, device_type, 2 * device_type, 0));
    }
}

TEST(Executor, AFailureSkipsTheRestAndTheNetRunsAgain) {
    bool fails = true;
    int later = 0;
    const auto count = [&] { ++later; };
    Executor executor{{op({}, {"a"},
                          [&] {
                              if (fails) {
                                  throw std::range_error{"no row 9"};
                              }
                          }),
                       op({"a"}, {"b"}, count), op({"a"}, {"c"}, count)},
                      {.workers = 1}};
    EXPECT_THAT([&] { executor.run(launch_plainly); },
                testing::ThrowsMessage<std::runtime_error>("operator 0 (Op) failed: no row 9"));
    EXPECT_EQ(later, 0);
    fails = false;
    executor.run(launch_plainly);
    EXPECT_EQ(later, 2);
}

TEST(Executor, EachLaunchOfATracedIterationIsInOneDump) {
    const test::Scratch scratch;
    Executor executor{{op({}, {"a"}), op({"a"}, {"b"}), op({"a"}, {"c"}), op({"b", "c"}, {"d"})}};
    NetTracer tracer{
        "diamond",
        executor.descriptions(),
        {.enabled = true, .folder = scratch / "", .trace_every_nth = 3, .dump_every_nth = 10}};
    for (int iteration = 0; iteration < 300; ++iteration) {
        executor.run(tracer);
    }
    tracer.finish();
    std::multiset<std::array<int, 3>> launches;
    for (const auto& file : std::filesystem::directory_iterator{scratch / ""}) {
        for (const auto& event : nlohmann::json::parse(test::read_file(file))) {
            if (event["ph"] == "B") {
                launches.insert(std::array{event["args"].value("iter_id", -1),
                                           event["args"].value("op_id", -1),
                                           event["args"].value("task_id", -1)});
            }
        }
    }
    std::multiset<std::array<int, 3>> expected;
    for (int launch = 0; launch < 400; ++launch) {
        expected.insert({launch / 4 * 3, launch % 4, launch % 4});
    }
    EXPECT_EQ(launches, expected);
    EXPECT_EQ(scratch.files(), 30);
}

}  // namespace
}  // namespace tare::nets
