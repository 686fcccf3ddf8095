#pragma once

#include <vector>

#include <tare/detail/shipped.hpp>

#include "profiler/python/callees.hpp"
#include "profiler/python/hook_calibration.hpp"

namespace tare::python {

/// One thread's stack of the calls that the hook has seen begin. Both kinds of hook drive it.
///
/// A call's *identity* pairs its end with its beginning. That of a C function is its definition,
/// and that of a Python function is its frame or its code, whichever the hook is given.
class OpenCalls {
public:
    [[gnu::always_inline]] static OpenCalls& of_this_thread() {
        return own_ != nullptr ? *own_ : make_own();
    }

    /// `callee` is not hidden.
    [[gnu::always_inline]] void begin(const void* identity, Callee callee, bool is_c = false) {
        Call& call = calls_.emplace_back(identity, callee.role, is_c);
        if (callee.role == Role::recorded) [[likely]] {
            record(call, callee.name);
        } else {
            begin_unusual(call, callee.name);
        }
    }

    /// Returns false if `caller` is no open call, so that its C functions are not recorded.
    [[gnu::always_inline]] bool begin_c(const void* caller, const PyMethodDef& definition,
                                        PyObject* callable) {
        if (!is_running(caller)) [[unlikely]] {
            return false;
        }
        if (const Callee callee = callee_of(definition, callable); callee.role != Role::hidden) {
            begin(&definition, callee, true);
        }
        return true;
    }

    /// Ends the innermost call, if it has that identity, and returns its role.
    [[gnu::always_inline]] Role end(const void* identity) noexcept {
        return calls_.back().identity == identity ? end_innermost() : Role::unknown;
    }

    /// Whether that Python function's call is the innermost, now that it runs.
    [[gnu::always_inline]] bool is_running(const void* identity) noexcept {
        // The interpreter may not report the end of a C function, as when the hook itself failed.
        if (calls_.back().is_c) [[unlikely]] {
            end_innermost();
        }
        return calls_.back().identity == identity;
    }

    /// Ends the call, if it is open, and all whose ends were not reported inside it.
    void unwind_through(const void* identity) noexcept;
    void end_all() noexcept;
    /// In the child of a fork, whose recording has none of their beginnings.
    void forget_ranges() noexcept;

private:
    struct Call {
        Call(const void* own_identity, Role own_role, bool own_is_c) noexcept
            : identity{own_identity}, role{own_role}, is_c{own_is_c} {}

        const void* identity;
        Role role;
        bool is_c;
        detail::Nesting scope = detail::no_scope;
    };

    [[gnu::cold]] static OpenCalls& make_own();
    void begin_unusual(Call& call, detail::NameId name);

    [[gnu::always_inline]] void record(Call& call, detail::NameId name) {
        if (const detail::Epoch epoch = detail::Shipped::live(); epoch != detail::off) [[likely]] {
            call.scope =
                detail::Shipped::begin_scope<detail::Kind::begin, detail::InternedNames>(name);
            calibration_.count_call(epoch);
        }
    }

    [[gnu::always_inline]] Role end_innermost() noexcept {
        const Call call = calls_.back();
        calls_.pop_back();
        if (call.role == Role::probed) [[unlikely]] {
            calibration_.stamps().end();
        }
        detail::Shipped::end_scope(call.scope);
        return call.role;
    }

    static inline constinit thread_local OpenCalls* own_ = nullptr;

    /// The first stands for no call, so that there is always an innermost.
    std::vector<Call> calls_{{nullptr, Role::unknown, false}};
    ThreadCalibration calibration_;
};

}  // namespace tare::python
