#pragma once

#include <vector>

#include "profiler/python/callees.hpp"
#include "profiler/python/hook_calibration.hpp"

namespace tare::python {

/// One thread's stack of the calls that the hook has seen begin. Both kinds of hook drive it.
///
/// A call's *identity* pairs its end with its beginning. That of a C function is its definition,
/// and that of a Python function is its frame or its code, whichever the hook is given.
///
/// Each try_ function is a hot path. If it returns false, it has left all to its namesake.
class OpenCalls {
public:
    OpenCalls();

    /// Null before the thread's first event.
    [[gnu::always_inline]] static OpenCalls* if_made() noexcept { return own; }
    static OpenCalls& of_this_thread();

    [[gnu::always_inline]] bool try_begin(const void* identity, Callee callee, bool is_c) noexcept {
        const bool is_probed = callee.role == Role::probed;
        Call* const call = innermost_ + 1;
        detail::Nesting scope = detail::no_scope;
        if ((callee.role != Role::recorded && !is_probed) || call == end_of_room_) [[unlikely]] {
            return false;
        }
        detail::Cursor* const cursor = is_probed ? &calibration_.probe().cursor : cursor_;
        if (const detail::Epoch epoch = detail::Shipped::live();
            epoch != detail::off && (calibration_.count_call(epoch) ||
                                     !detail::HookPath::try_begin(*cursor, callee.name, scope)))
            [[unlikely]] {
            return false;
        }
        *call = {identity, cursor, scope, callee.role, is_c};
        innermost_ = call;
        return true;
    }

    [[gnu::always_inline]] bool try_end(const void* identity) noexcept {
        const Call& call = *innermost_;
        if (call.identity != identity || call.cursor == nullptr) [[unlikely]] {
            return false;
        }
        // After a fork, only the channel says whether the cursor's block is still there.
        if (call.scope != detail::no_scope &&
            (!detail::Shipped::is_live() || !call.cursor->nesting.equals(call.scope) ||
             !detail::HookPath::try_end(*call.cursor))) [[unlikely]] {
            return false;
        }
        --innermost_;
        return true;
    }

    [[gnu::always_inline]] bool is_innermost(const void* identity) const noexcept {
        return innermost_->identity == identity;
    }

    /// Does nothing if `callee` is hidden.
    void begin(const void* identity, Callee callee, bool is_c);
    /// Returns false if `caller` is no open call. Then nothing begins, nor if `definition` is null.
    bool begin_c(const void* caller, const PyMethodDef* definition, PyObject* callable);
    /// Ends the innermost call, if it has that identity, and returns its role.
    Role end(const void* identity) noexcept;
    /// end(), for a C function that has raised nothing.
    Role return_from_c(const PyMethodDef& definition);
    /// Ends the call, if it is open, and all inside it, whose ends were not reported.
    void unwind_through(const void* identity) noexcept;
    void end_all() noexcept;
    /// In the child of a fork, whose recording has none of their beginnings.
    void forget_ranges() noexcept;

private:
    struct Call {
        const void* identity;
        detail::Cursor* cursor;  ///< Null if its end is not for the hot path.
        detail::Nesting scope;
        Role role;
        bool is_c;
    };

    void calibrate_at_beginning(detail::Epoch epoch, detail::Hook hook);
    Role end_innermost() noexcept;

    static inline constinit thread_local OpenCalls* own TARE_DETAIL_INITIAL_EXEC = nullptr;

    /// The first stands for no call, so that there is always an innermost.
    std::vector<Call> room_;
    Call* innermost_;
    Call* end_of_room_;
    detail::Cursor* cursor_ = &detail::shipped_cursor;
    ThreadCalibration calibration_;
};

}  // namespace tare::python
