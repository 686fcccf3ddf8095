#include "scenarios/jit/autograd.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "scenarios/jit/kernels.hpp"

namespace tare::jit {
namespace {

constexpr auto by_sequence = [](const std::shared_ptr<Node>& node) {
    return node->sequence.number;
};

}  // namespace

Tensor with_gradient(Tensor tensor) {
    tensor.set_node(std::make_shared<Node>());
    return tensor;
}

Node* record_node(const Node::Rule& rule, Tensor& output, const Tensor& first,
                  const Tensor& second) {
    if (first.node() == nullptr && (!second.defined() || second.node() == nullptr)) {
        return nullptr;
    }
    auto node = std::make_shared<Node>();
    node->rule = &rule;
    node->sequence = next_sequence();
    node->inputs[0] = first.node();
    node->input_sizes[0] = first.sizes();
    if (second.defined()) {
        node->inputs[1] = second.node();
        node->input_sizes[1] = second.sizes();
    }
    output.set_node(std::move(node));
    return output.node().get();
}

BackwardQueue::BackwardQueue(const Tensor& root) {
    if (root.node() == nullptr) {
        throw std::invalid_argument{
            "backward: the tensor depends on nothing that needs a gradient"};
    }
    add(root.node(), Tensor::full(root.sizes(), 1));
}

void BackwardQueue::run_front() {
    std::ranges::pop_heap(heap_, {}, by_sequence);
    const std::shared_ptr<Node> node = std::move(heap_.back());
    heap_.pop_back();
    for (std::size_t input = 0; input < Node::max_inputs; ++input) {
        if (const std::shared_ptr<Node> target = std::move(node->inputs[input])) {
            add(target, node->rule->gradient_of_input(*node, input));
        }
    }
    node->saved = {};
    node->gradient = {};
}

void BackwardQueue::add(const std::shared_ptr<Node>& node, Tensor gradient) {
    if (node->gradient.defined()) {
        node->gradient = kernels::add(node->gradient, gradient);
        return;
    }
    node->gradient = std::move(gradient);
    if (node->rule != nullptr) {
        heap_.push_back(node);
        std::ranges::push_heap(heap_, {}, by_sequence);
    }
}

}  // namespace tare::jit
