#pragma once

#include "scenarios/jit/autograd.hpp"

/// The backward rule of each operator that has one, with what it needs saved in the node.
namespace tare::jit::gradients {

extern const Node::Rule add;        ///< `scalar` is alpha.
extern const Node::Rule mul;        ///< `saved` holds both inputs.
extern const Node::Rule mm;         ///< `saved` holds both inputs.
extern const Node::Rule sigmoid;    ///< `saved` holds the output.
extern const Node::Rule tanh;       ///< `saved` holds the output.
extern const Node::Rule transpose;  ///< `indices` are the two dimensions.
extern const Node::Rule narrow;     ///< `indices` are the dimension and the start.
extern const Node::Rule sum;

}  // namespace tare::jit::gradients
