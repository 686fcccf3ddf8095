#pragma once

#include <cstddef>

#include "scenarios/workload.hpp"

/// Each model draws its inputs and weights from a fixed seed.
namespace tare::scenarios {

/// 100 ranges with nothing in them.
Workload make_empty();

/// 32 rounds of x = tanh(x * gain + bias) + x / 2 on 16 numbers: 128 tiny operators.
/// Takes x; the weights are gain and bias; returns (x).
Workload make_elementwise();

/// PyTorch's scripted DeepAndWide. Takes ad_emb_packed, user_emb and wide; the weights are mu,
/// sigma, fc_w and fc_b; returns (prediction).
Workload make_deep_wide(std::size_t batch);

/// A recommender on the asynchronous executor. Four shards of an embedding table each pool some
/// rows, while an MLP works on the dense features; another MLP joins them. Takes the dense features
/// and each shard's row numbers; the weights are the four shards, then each layer's matrix and
/// bias; returns (prediction).
Workload make_async_net();

struct LstmSize {
    std::size_t steps;
    std::size_t batch;
    std::size_t input;
    std::size_t hidden;
};

inline constexpr LstmSize small_lstm{.steps = 3, .batch = 2, .input = 8, .hidden = 8};
/// The size in PyTorch's fastrnns benchmark.
inline constexpr LstmSize published_lstm{.steps = 100, .batch = 64, .input = 512, .hidden = 512};

/// One LSTM layer, forward and backward. Takes x as [steps * batch, input], h and c; the weights
/// are w_ih, w_hh, b_ih and b_hh; returns (loss, h, c), where the loss is the sum of the last h.
Workload make_lstm(const LstmSize& size);

}  // namespace tare::scenarios
