#include "profiler/python/open_calls.hpp"

#include <algorithm>

#include <tare/recording.hpp>

#include "profiler/base/thread_object.hpp"
#include "profiler/record/name_table.hpp"

namespace tare::python {
namespace {

using detail::Shipped;

/// It reads the name's own field, since a property could run the program's code.
void name_thread_after_self() noexcept {
    const bool is_named = or_on_error(false, [] {
        const Reference locals = checked(PyFrame_GetLocals(PyEval_GetFrame()));
        const Reference thread = checked(PyMapping_GetItemString(locals.get(), "self"));
        const Reference fields = checked(PyObject_GenericGetDict(thread.get(), nullptr));
        set_thread_name(utf8(checked(PyMapping_GetItemString(fields.get(), "_name")).get()));
        return true;
    });
    if (!is_named) {
        PyErr_Clear();  // It keeps the kernel's name.
    }
}

}  // namespace

OpenCalls::OpenCalls()
    : room_(64), innermost_{room_.data()}, end_of_room_{room_.data() + room_.size()} {}

OpenCalls& OpenCalls::of_this_thread() {
    return own != nullptr ? *own : detail::make_thread_object(own);
}

void OpenCalls::begin(const void* identity, Callee callee, bool is_c) {
    const auto [name, role] = callee;
    if (role == Role::hidden) {
        return;
    }
    if (const std::ptrdiff_t depth = innermost_ - room_.data(); innermost_ + 1 == end_of_room_) {
        room_.resize(2 * room_.size());
        innermost_ = room_.data() + depth;
        end_of_room_ = room_.data() + room_.size();
    }
    *++innermost_ = {identity, role == Role::recorded ? cursor_ : nullptr, detail::no_scope, role,
                     is_c};
    if (role == Role::probed) {
        calibration_.probe().stamp_begin();
    } else if (const detail::Epoch epoch = Shipped::live();
               role != Role::probing && epoch != detail::off) {
        innermost_->scope = Shipped::begin_scope<detail::Kind::begin, detail::InternedNames>(name);
        if (calibration_.count_call(epoch)) {
            calibrate_at_beginning(epoch, detail::hook_of(name));
        }
    }
    if (role == Role::runs_thread) {
        name_thread_after_self();
    }
}

// A probe may switch threads or run a signal handler. So it runs only where the interpreter itself
// may do that: as a function starts, and after a C function has returned.
void OpenCalls::calibrate_at_beginning(detail::Epoch epoch, detail::Hook hook) {
    calibration_.note_due(epoch, hook);
    if (hook == detail::Hook::python_function) {
        calibration_.measure_if_due();
    } else if (innermost_->is_c) {
        innermost_->cursor = nullptr;
    }
}

Role OpenCalls::return_from_c(const PyMethodDef& definition) {
    const Role role = end(&definition);
    if (role == Role::recorded) {
        calibration_.measure_if_due();
    }
    return role;
}

bool OpenCalls::begin_c(const void* caller, const PyMethodDef* definition, PyObject* callable) {
    // The interpreter may not have reported the end of a C function, as when the hook failed.
    if (innermost_->is_c && innermost_[-1].identity == caller) {
        end_innermost();
    }
    const bool is_open = is_innermost(caller);
    if (is_open && definition != nullptr) {
        begin(definition, callee_of(*definition, callable), true);
    }
    return is_open;
}

Role OpenCalls::end(const void* identity) noexcept {
    return is_innermost(identity) ? end_innermost() : Role::unknown;
}

Role OpenCalls::end_innermost() noexcept {
    const Call& call = *innermost_--;
    if (call.role == Role::probed) {
        calibration_.probe().stamp_end();
    } else {
        Shipped::end_scope(call.scope);
    }
    return call.role;
}

void OpenCalls::unwind_through(const void* identity) noexcept {
    if (std::ranges::count(room_.data(), innermost_ + 1, identity, &Call::identity) > 0) {
        while (end(identity) == Role::unknown) {
            end_innermost();
        }
    }
}

void OpenCalls::end_all() noexcept {
    while (innermost_ != room_.data()) {
        end_innermost();
    }
}

void OpenCalls::forget_ranges() noexcept {
    for (Call& call : room_) {
        call.scope = detail::no_scope;
    }
    calibration_.forget_recording();
}

}  // namespace tare::python
