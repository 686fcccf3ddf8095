#include "scenarios/jit/gradients.hpp"

#include "scenarios/jit/kernels.hpp"

namespace tare::jit::gradients {

const Node::Rule add{
    Name{"autograd::AddBackward"}, [](const Node& node, std::size_t input) {
        const Tensor summed = kernels::sum_to(node.gradient, node.input_sizes[input]);
        return input == 0 || node.scalar == 1 ? summed : kernels::scale(summed, node.scalar);
    }};

const Node::Rule mul{Name{"autograd::MulBackward"}, [](const Node& node, std::size_t input) {
                         return kernels::sum_to(kernels::mul(node.gradient, node.saved[1 - input]),
                                                node.input_sizes[input]);
                     }};

const Node::Rule mm{Name{"autograd::MmBackward"}, [](const Node& node, std::size_t input) {
                        const Tensor other = node.saved[1 - input].transposed(0, 1);
                        return input == 0 ? kernels::mm(node.gradient, other)
                                          : kernels::mm(other, node.gradient);
                    }};

const Node::Rule sigmoid{Name{"autograd::SigmoidBackward"}, [](const Node& node, std::size_t) {
                             return kernels::sigmoid_backward(node.gradient, node.saved[0]);
                         }};

const Node::Rule tanh{Name{"autograd::TanhBackward"}, [](const Node& node, std::size_t) {
                          return kernels::tanh_backward(node.gradient, node.saved[0]);
                      }};

const Node::Rule transpose{Name{"autograd::TransposeBackward"}, [](const Node& node, std::size_t) {
                               return node.gradient.transposed(node.indices[0], node.indices[1]);
                           }};

const Node::Rule narrow{Name{"autograd::NarrowBackward"}, [](const Node& node, std::size_t) {
                            return kernels::narrow_backward(node.gradient, node.input_sizes[0],
                                                            node.indices[0], node.indices[1]);
                        }};

const Node::Rule sum{Name{"autograd::SumBackward"}, [](const Node& node, std::size_t) {
                         return Tensor::full(node.input_sizes[0], node.gradient.values()[0]);
                     }};

}  // namespace tare::jit::gradients
