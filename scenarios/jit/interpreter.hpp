#pragma once

#include "scenarios/jit/autograd.hpp"
#include "scenarios/jit/describe.hpp"
#include "scenarios/jit/function.hpp"

namespace tare::jit {

/// The state of one call. All of its work is compiled once, whatever profiles it.
class Frame {
public:
    /// Checks the call against the function's schema.
    Frame(const Function& function, Arguments arguments, const Keywords& keywords,
          ArgumentCheck fits);
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame();

    /// Runs up to the next operator and returns it, or returns null at the end of the code.
    const Operator* advance();
    /// That operator's arguments.
    [[nodiscard]] Operands operands() const {
        return {Arguments{stack_}.last(function_.code[at_].operand)};
    }
    /// Runs that operator. Returns the backward node that it made, if any.
    const Node* call();

    Value result() &&;

private:
    Stack pop(std::size_t count);

    const Function& function_;
    std::size_t at_ = 0;
    Stack registers_;
    Stack stack_;
};

/// Calls `function`, with a range for each operator. This loop and backward() are all that is
/// compiled for each probe (see probes.hpp). Never inlined, so that every probe's copy has one
/// shape.
template <class Probe>
[[gnu::noinline]] Value run(const Function& function, Arguments arguments,
                            const Keywords& keywords = {}, ArgumentCheck fits = fits_by_reference) {
    Frame frame{function, arguments, keywords, fits};
    Probe probe;
    while (const Operator* op = frame.advance()) {
        probe.range(op->name, [&] {
            if constexpr (TakesInputs<Probe>) {
                Probe::inputs(frame.operands());
            }
            if (const Node* node = frame.call()) {
                Probe::link_forward(node->sequence);
            }
        });
    }
    return std::move(frame).result();
}

}  // namespace tare::jit
