#include "scenarios/jit/interpreter.hpp"

#include <iterator>
#include <utility>

namespace tare::jit {

Frame::Frame(const Function& function, Arguments arguments, const Keywords& keywords,
             ArgumentCheck fits)
    : function_{function} {
    constexpr std::size_t usual_depth = 8;
    registers_.reserve(function.registers);
    registers_.assign(arguments.begin(), arguments.end());
    function.schema.bind(registers_, keywords, fits);
    registers_.resize(function.registers);
    stack_.reserve(usual_depth);
}

Frame::~Frame() = default;

Value Frame::result() && { return std::move(stack_.back()); }

const Operator* Frame::advance() {
    for (; at_ < function_.code.size(); ++at_) {
        const auto& [opcode, operand, op] = function_.code[at_];
        switch (opcode) {
            case Opcode::constant:
                stack_.push_back(function_.constants[operand]);
                break;
            case Opcode::load:
                stack_.push_back(registers_[operand]);
                break;
            case Opcode::move:
                stack_.push_back(std::move(registers_[operand]));
                break;
            case Opcode::store:
                registers_[operand] = std::move(stack_.back());
                stack_.pop_back();
                break;
            case Opcode::make_list:
                stack_.push_back(list_value(simple_type(TypeKind::tensor), pop(operand)));
                break;
            case Opcode::make_tuple:
                stack_.push_back(tuple_value(pop(operand)));
                break;
            case Opcode::call:
                return op;
        }
    }
    return nullptr;
}

const Node* Frame::call() {
    const Instruction& instruction = function_.code[at_++];
    Tensor result = instruction.op->compute(Arguments{stack_}.last(instruction.operand));
    const Node* const node = result.node().get();
    stack_.resize(stack_.size() - instruction.operand);
    stack_.emplace_back(std::move(result));
    return node;
}

Stack Frame::pop(std::size_t count) {
    const auto first = stack_.end() - static_cast<std::ptrdiff_t>(count);
    Stack popped(std::make_move_iterator(first), std::make_move_iterator(stack_.end()));
    stack_.erase(first, stack_.end());
    return popped;
}

}  // namespace tare::jit
