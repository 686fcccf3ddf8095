#include "scenarios/jit/function_builder.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

namespace tare::jit {

FunctionBuilder::FunctionBuilder(Schema schema) : function_{.schema = std::move(schema)} {
    for (const Parameter& parameter : function_.schema.parameters()) {
        examples_.push_back(parameter.default_value.value_or(
            parameter.type->kind == TypeKind::tensor ? Value{Tensor{}} : Value{}));
    }
}

FunctionBuilder::Slot FunctionBuilder::argument(std::string_view name) const {
    const std::vector<Parameter>& parameters = function_.schema.parameters();
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end()) {
        throw SchemaError{fmt::format("{} has no parameter '{}'", function_.schema.name(), name)};
    }
    return {static_cast<std::size_t>(found - parameters.begin()), false};
}

FunctionBuilder::Slot FunctionBuilder::constant(Value value) {
    function_.constants.push_back(std::move(value));
    return {function_.constants.size() - 1, true};
}

FunctionBuilder::Slot FunctionBuilder::list(const std::vector<Slot>& tensors) {
    for (const Slot slot : tensors) {
        push(slot);
    }
    function_.code.push_back({Opcode::make_list, tensors.size()});
    return store(list_value(simple_type(TypeKind::tensor), {}));
}

FunctionBuilder::Slot FunctionBuilder::tuple(const std::vector<Slot>& elements) {
    for (const Slot slot : elements) {
        push(slot);
    }
    function_.code.push_back({Opcode::make_tuple, elements.size()});
    return store(tuple_value({}));
}

FunctionBuilder::Slot FunctionBuilder::call(std::string_view name,
                                            const std::vector<Slot>& positionals,
                                            const Keywords& keywords) {
    const Operator& op = find_operator(name);
    Stack arguments;
    for (const Slot slot : positionals) {
        arguments.push_back((slot.is_constant ? function_.constants : examples_).at(slot.index));
    }
    op.schema.bind(arguments, keywords);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        push(i < positionals.size() ? positionals[i] : constant(arguments[i]));
    }
    function_.code.push_back({Opcode::call, arguments.size(), &op});
    return store(Tensor{});
}

Function FunctionBuilder::finish(Slot result) && {
    push(result);
    function_.registers = examples_.size();
    // A tensor is freed at its last use, as in a real runtime, not when the function returns.
    std::vector<bool> used_later(function_.registers);
    for (Instruction& instruction : std::views::reverse(function_.code)) {
        if (instruction.opcode == Opcode::load && !used_later[instruction.operand]) {
            instruction.opcode = Opcode::move;
            used_later[instruction.operand] = true;
        }
    }
    return std::move(function_);
}

void FunctionBuilder::push(Slot slot) {
    function_.code.push_back({slot.is_constant ? Opcode::constant : Opcode::load, slot.index});
}

FunctionBuilder::Slot FunctionBuilder::store(Value example) {
    examples_.push_back(std::move(example));
    function_.code.push_back({Opcode::store, examples_.size() - 1});
    return {examples_.size() - 1, false};
}

}  // namespace tare::jit
