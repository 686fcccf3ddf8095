// The references here are plain loops in double precision, and share no code with the runtime.

#include "scenarios/models/models.hpp"

#include <cmath>
#include <map>

#include <gmock/gmock.h>

#include "scenarios/probes.hpp"
#include "tests/profiler/decoded.hpp"

namespace tare::scenarios {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

Numbers numbers(const jit::Tensor& tensor) {
    const jit::Tensor ordered = tensor.contiguous();
    return {ordered.values().begin(), ordered.values().end()};
}

Numbers argument(const Workload& workload, std::size_t index) {
    return numbers(std::get<jit::Tensor>(workload.arguments.at(index)));
}

std::vector<Numbers> weights_of(const Workload& workload) {
    std::vector<Numbers> all(workload.weights.size());
    std::ranges::transform(workload.weights, all.begin(), numbers);
    return all;
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

struct LstmState {
    Numbers h;
    Numbers c;

    [[nodiscard]] double loss() const { return std::accumulate(h.begin(), h.end(), 0.0); }
};

LstmState plain_lstm(const Workload& workload, const std::vector<Numbers>& w,
                     const LstmSize& size) {
    const Numbers x = argument(workload, 0);
    LstmState state{argument(workload, 1), argument(workload, 2)};
    for (std::size_t row = 0; row < size.steps * size.batch; ++row) {
        const std::size_t at = row % size.batch * size.hidden;
        Numbers gates(4 * size.hidden);
        for (std::size_t g = 0; g < gates.size(); ++g) {
            gates[g] = w[2][g] + w[3][g];
            for (std::size_t k = 0; k < size.input; ++k) {
                gates[g] += x[row * size.input + k] * w[0][g * size.input + k];
            }
            for (std::size_t k = 0; k < size.hidden; ++k) {
                gates[g] += state.h[at + k] * w[1][g * size.hidden + k];
            }
        }
        for (std::size_t k = 0; k < size.hidden; ++k) {
            state.c[at + k] = sigmoid(gates[size.hidden + k]) * state.c[at + k] +
                              sigmoid(gates[k]) * std::tanh(gates[2 * size.hidden + k]);
            state.h[at + k] = sigmoid(gates[3 * size.hidden + k]) * std::tanh(state.c[at + k]);
        }
    }
    return state;
}

constexpr LstmSize uneven_lstm{.steps = 5, .batch = 3, .input = 7, .hidden = 4};

TEST(Models, DeepWideMatchesPlainLoops) {
    for (const std::size_t batch : {1U, 8U, 20U}) {
        Workload workload = make_deep_wide(batch);
        iterate<NoProbe<>>(workload, 1);
        const std::vector<Numbers> w = weights_of(workload);
        const Numbers ad = argument(workload, 0);
        const Numbers user = argument(workload, 1);
        const Numbers wide = argument(workload, 2);
        ASSERT_EQ(workload.output(0).sizes(), (jit::Dims{batch, 1}));
        for (std::size_t b = 0; b < batch; ++b) {
            double logit = w[3][0];
            for (std::size_t k = 0; k < 32; ++k) {
                logit += ad[b * 32 + k] * user[b * 32 + k] * w[2][0];
            }
            for (std::size_t k = 0; k < 50; ++k) {
                logit +=
                    std::clamp((wide[b * 50 + k] + w[0][k]) * w[1][k], 0.0, 10.0) * w[2][k + 1];
            }
            // Relative, since many predictions are very small.
            EXPECT_NEAR(numbers(workload.output(0))[b] / sigmoid(logit), 1, 1e-3) << logit;
        }
    }
}

Numbers dense_layer(const Numbers& input, const Numbers& matrix, Numbers bias, double least) {
    for (std::size_t at = 0; at < matrix.size(); ++at) {
        bias[at % bias.size()] += input[at / bias.size()] * matrix[at];
    }
    std::ranges::transform(bias, bias.begin(), [least](double x) { return std::max(x, least); });
    return bias;
}

TEST(Models, AsyncNetMatchesPlainLoops) {
    Workload workload = make_async_net();
    iterate<NoProbe<>>(workload, 3);
    const std::vector<Numbers> w = weights_of(workload);
    ASSERT_EQ(workload.output(0).sizes(), (jit::Dims{4, 1}));
    for (std::size_t b = 0; b < 4; ++b) {
        Numbers joined(4 * 16);
        Numbers dense(16);
        for (std::size_t at = 0; at < joined.size(); ++at) {
            const Numbers ids = argument(workload, 1 + at / 16);
            for (std::size_t lookup = 0; lookup < 8; ++lookup) {
                joined[at] +=
                    w[at / 16][static_cast<std::size_t>(ids[b * 8 + lookup]) * 16 + at % 16];
            }
            joined[at] = std::tanh(joined[at]);
            dense[at % 16] = argument(workload, 0)[b * 16 + at % 16];
        }
        std::ranges::copy(dense_layer(dense, w[4], w[5], 0), std::back_inserter(joined));
        const double logit = dense_layer(dense_layer(joined, w[6], w[7], 0), w[8], w[9], -1e9)[0];
        EXPECT_NEAR(numbers(workload.output(0))[b], sigmoid(logit), 1e-5);
    }
}

TEST(Models, ElementwiseMatchesPlainLoops) {
    Workload workload = make_elementwise();
    iterate<NoProbe<>>(workload, 1);
    const std::vector<Numbers> w = weights_of(workload);
    Numbers x = argument(workload, 0);
    for (int round = 0; round < 32; ++round) {
        for (std::size_t k = 0; k < x.size(); ++k) {
            x[k] = std::tanh(x[k] * w[0][k] + w[1][k]) + x[k] / 2;
        }
    }
    EXPECT_THAT(numbers(workload.output(0)), Pointwise(DoubleNear(1e-5), x));
}

TEST(Models, LstmMatchesPlainLoops) {
    for (const LstmSize& size : {small_lstm, uneven_lstm, LstmSize{2, 64, 512, 512}}) {
        Workload workload = make_lstm(size);
        iterate<NoProbe<>>(workload, 1);
        const LstmState expected = plain_lstm(workload, weights_of(workload), size);
        EXPECT_NEAR(numbers(workload.output(0))[0], expected.loss(), 1e-3);
        EXPECT_THAT(numbers(workload.output(1)), Pointwise(DoubleNear(1e-5), expected.h));
        EXPECT_THAT(numbers(workload.output(2)), Pointwise(DoubleNear(1e-5), expected.c));
    }
}

TEST(Models, LstmGradientsMatchFiniteDifferences) {
    constexpr double step = 1e-5;
    for (const LstmSize& size : {small_lstm, uneven_lstm}) {
        Workload workload = make_lstm(size);
        iterate<NoProbe<>>(workload, 2);  // The second must not add to the first one's gradients.
        std::vector<Numbers> w = weights_of(workload);
        for (std::size_t tensor = 0; tensor < w.size(); ++tensor) {
            Numbers expected;
            for (double& weight : w[tensor]) {
                const double kept = std::exchange(weight, weight + step);
                const double above = plain_lstm(workload, w, size).loss();
                weight = kept - step;
                expected.push_back((above - plain_lstm(workload, w, size).loss()) / (2 * step));
                weight = kept;
            }
            EXPECT_GT(std::ranges::max(expected), 0.01);
            EXPECT_THAT(numbers(workload.weights[tensor].node()->gradient),
                        Pointwise(DoubleNear(1e-5), expected));
        }
    }
}

template <class Probe>
void expect_same_result_and_every_range(Workload workload, std::size_t ranges) {
    iterate<NoProbe<>>(workload, 1);
    const std::vector<float> expected = workload.computed();
    EXPECT_EQ(count_ranges(workload), ranges);
    Recording recording;
    iterate<Probe>(workload, 1);
    EXPECT_EQ(test::spans_of(recording.stop()).size(), ranges);
    EXPECT_EQ(workload.computed(), expected);
}

template <class... Probes>
void expect_harmless() {
    // A step of the LSTM has 19 operators, and all but the slice of x have a backward node. Two
    // transposes and the sum come on top, in both passes.
    constexpr std::size_t lstm_ranges = small_lstm.steps * (19 + 18) + 3 + 3;
    (expect_same_result_and_every_range<Probes>(make_empty(), 100), ...);
    (expect_same_result_and_every_range<Probes>(make_elementwise(), 128), ...);
    (expect_same_result_and_every_range<Probes>(make_deep_wide(8), 20), ...);
    (expect_same_result_and_every_range<Probes>(make_lstm(small_lstm), lstm_ranges), ...);
}

TEST(Models, ProfilingChangesNoResultAndSeesEveryOperator) {
    expect_harmless<PushPopProbe, ChainProbe, LiteralProbe, DynamicProbe>();
}

TEST(Models, EachBackwardNodeCarriesItsForwardOperatorsNumber) {
    Workload workload = make_lstm(small_lstm);
    Recording recording;
    iterate<ChainProbe>(workload, 1);
    const Trace trace = recording.stop();
    std::map<std::int64_t, std::string> forward;
    for (const test::Span& span : test::spans_of(trace)) {
        if (span.is_backward) {
            ASSERT_FALSE(forward.empty());
            const auto latest = forward.extract(std::prev(forward.end()));
            std::string op = latest.mapped().substr(std::string_view{"aten::"}.size());
            op[0] = static_cast<char>(std::toupper(op[0]));
            EXPECT_EQ(span.link.number, latest.key());
            EXPECT_EQ(span.name, "autograd::" + op + "Backward");
        } else if (span.link.number >= 0) {
            forward.emplace(span.link.number, span.name);
        }
    }
    EXPECT_TRUE(forward.empty());
    EXPECT_TRUE(test::spans_of(trace).back().is_backward);
}

}  // namespace
}  // namespace tare::scenarios
