#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "profiler/model/plain_names.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

struct RowTally;

/// A call's inclusive figures: its own plus its descendants'.
struct Inclusive {
    std::int64_t length_ns = 0;
    std::int64_t overhead_ns = 0;
    std::int64_t device_ns = 0;
    std::int64_t transfer_ns = 0;
    double variance = 0;
    std::int64_t off_cpu_ns = 0;  ///< No total has it, so it is only passed on to the parent.

    void add(const Inclusive& more) {
        add_to(length_ns, more.length_ns);
        add_to(overhead_ns, more.overhead_ns);
        add_to(device_ns, more.device_ns);
        add_to(transfer_ns, more.transfer_ns);
        variance += more.variance;
    }

    /// Subtracts `part`, clamping each figure at zero.
    void take_off(const Inclusive& part) {
        length_ns -= std::min(length_ns, part.length_ns);
        overhead_ns -= std::min(overhead_ns, part.overhead_ns);
        device_ns -= std::min(device_ns, part.device_ns);
        transfer_ns -= std::min(transfer_ns, part.transfer_ns);
        variance -= std::min(variance, part.variance);
    }
};

/// Keeps recursive calls from being counted twice in a row's total. A call's row may depend on its
/// inputs, and so is known only when the call ends.
class Recursion {
public:
    /// What the end of a call needs from its beginning. Calls are numbered as they begin.
    struct Call {
        NameId name = 0;
        std::uint64_t number = 0;
        std::uint64_t around = 0;  ///< The nearest open call of the same name, or 0.
    };

    Call begin(NameId name) {
        Name& own = grown_to(names_, name);
        const Call call{name, ++calls_, own.innermost};
        own.innermost = calls_ & most_calls;
        return call;
    }

    /// Returns the part of `whole` not already counted for nested calls of `row`.
    Inclusive end(const Call& call, const RowTally* row, const Inclusive& whole) {
        Name& name = names_[call.name];
        name.innermost = call.around & most_calls;
        return call.around == 0 && !name.has_recursed ? whole : end_recursive(call, row, whole);
    }

private:
    static constexpr std::uint64_t most_calls = ~std::uint64_t{0} >> 1U;

    struct Name {
        std::uint64_t innermost : 63 = 0;
        bool has_recursed : 1 = false;  ///< Within its outermost open call.
    };
    /// The time inside one call that a row has already counted.
    struct Counted {
        std::uint64_t inside;
        Inclusive figures;
    };

    [[gnu::noinline]] Inclusive end_recursive(const Call& call, const RowTally* row,
                                              const Inclusive& whole) {
        std::vector<Counted>& counted = counted_[call.name][row];
        Inclusive rest = whole;
        for (; !counted.empty() && counted.back().inside >= call.number; counted.pop_back()) {
            rest.take_off(counted.back().figures);
        }
        names_[call.name].has_recursed = call.around != 0;
        if (call.around == 0) {
            counted_.erase(call.name);
        } else if (!counted.empty() && counted.back().inside == call.around) {
            counted.back().figures.add(whole);
        } else {
            counted.push_back({call.around, whole});
        }
        return rest;
    }

    std::uint64_t calls_ = 0;
    std::vector<Name> names_;
    std::unordered_map<NameId, std::unordered_map<const RowTally*, std::vector<Counted>>> counted_;
};

}  // namespace tare::detail
