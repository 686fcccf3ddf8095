#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/jit/operators.hpp"

namespace tare::jit {

enum class Opcode : std::uint8_t {
    constant,    ///< Pushes constant `operand`.
    load,        ///< Pushes a copy of register `operand`.
    move,        ///< The same at the register's last use, and empties it.
    store,       ///< Pops into register `operand`.
    make_list,   ///< Pops `operand` tensors and pushes a list of them.
    make_tuple,  ///< Pops `operand` values and pushes a tuple of them.
    call,        ///< Pops the arguments of `op` and pushes its result.
};

struct Instruction {
    Opcode opcode;
    std::size_t operand = 0;
    const Operator* op = nullptr;
};

/// Straight-line stack code. It starts with its arguments in the first registers, and leaves its
/// result on the stack.
struct Function {
    Schema schema;
    std::vector<Instruction> code{};
    std::vector<Value> constants{};
    std::size_t registers = 0;
};

}  // namespace tare::jit
