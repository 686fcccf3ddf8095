#pragma once

#include <string_view>
#include <vector>

#include "scenarios/jit/function.hpp"

namespace tare::jit {

/// Compiles a function from calls to operators, checking each against the operator's schema.
class FunctionBuilder {
public:
    /// A value that the function will have at run time.
    struct Slot {
        std::size_t index;
        bool is_constant;
    };

    explicit FunctionBuilder(Schema schema);

    [[nodiscard]] Slot argument(std::string_view name) const;
    Slot constant(Value value);
    Slot list(const std::vector<Slot>& tensors);
    Slot tuple(const std::vector<Slot>& elements);
    Slot call(std::string_view name, const std::vector<Slot>& positionals,
              const Keywords& keywords = {});

    Function finish(Slot result) &&;

private:
    void push(Slot slot);
    Slot store(Value example);

    Function function_;
    /// For each register, a value of the type that it will hold.
    std::vector<Value> examples_;
};

}  // namespace tare::jit
