#pragma once

#include <array>
#include <memory>
#include <vector>

#include <tare/tare.hpp>

#include "scenarios/jit/describe.hpp"

namespace tare::jit {

/// One step of the backward graph, made by a forward operator; or a leaf, which only collects.
struct Node {
    static constexpr std::size_t max_inputs = 2;

    /// How one kind of operator turns its output's gradient into that of one input.
    struct Rule {
        Name name;
        Tensor (*gradient_of_input)(const Node& node, std::size_t input);
    };

    const Rule* rule = nullptr;  ///< Null for a leaf.
    Sequence sequence;
    std::array<std::shared_ptr<Node>, max_inputs> inputs;
    Tensor gradient;

    // What the forward operator left for the rule.
    std::array<Tensor, max_inputs> saved;
    std::array<Dims, max_inputs> input_sizes;
    std::array<std::size_t, 2> indices{};
    float scalar = 0;
};

/// Makes `tensor` a leaf: backward passes add up its gradient in `tensor.node()->gradient`.
Tensor with_gradient(Tensor tensor);

/// Links `output` to its inputs, with the next sequence number. Returns null if no input needs a
/// gradient.
Node* record_node(const Node::Rule& rule, Tensor& output, const Tensor& first,
                  const Tensor& second = {});

/// The nodes that are left to run in a backward pass over a graph that one thread built.
class BackwardQueue {
public:
    /// Seeds `root` with a gradient of ones.
    explicit BackwardQueue(const Tensor& root);

    [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }
    /// The latest in forward order, so all that used its output have run already.
    [[nodiscard]] const Node& front() const noexcept { return *heap_.front(); }
    /// Runs the front node and frees what it held.
    void run_front();

private:
    void add(const std::shared_ptr<Node>& node, Tensor gradient);

    std::vector<std::shared_ptr<Node>> heap_;
};

template <class Probe>
concept TakesInputs = requires { Probe::inputs(); };

/// Computes the gradient of `root` for every leaf, with a range for each node. It uses up the
/// graph.
template <class Probe>
[[gnu::noinline]] void backward(const Tensor& root) {
    BackwardQueue queue{root};
    Probe probe;
    while (!queue.empty()) {
        probe.range(queue.front().rule->name, [&] {
            Probe::link_backward(queue.front().sequence);
            if constexpr (TakesInputs<Probe>) {
                Probe::inputs(queue.front().gradient);
            }
            queue.run_front();
        });
    }
}

}  // namespace tare::jit
