#include "profiler/python/open_calls.hpp"

#include <algorithm>

#include <tare/recording.hpp>

namespace tare::python {
namespace {

void name_thread_after_self() {
    const Reference locals = checked(PyFrame_GetLocals(PyEval_GetFrame()));
    const Reference thread = checked(PyMapping_GetItemString(locals.get(), "self"));
    const Reference name = checked(PyObject_GetAttrString(thread.get(), "name"));
    set_thread_name(utf8(checked(PyObject_Str(name.get())).get()));
}

}  // namespace

OpenCalls& OpenCalls::make_own() {
    static thread_local const struct Owner {
        ~Owner() { delete std::exchange(own_, nullptr); }
    } owner;
    return *(own_ = new OpenCalls);
}

void OpenCalls::begin_unusual(Call& call, detail::NameId name) {
    const Role role = call.role;
    if (role == Role::probed) {
        calibration_.stamps().begin();
    } else if (role != Role::probing) {
        record(call, name);
    }
    if (role == Role::runs_thread) {
        name_thread_after_self();
    }
}

void OpenCalls::unwind_through(const void* identity) noexcept {
    if (std::ranges::find(calls_, identity, &Call::identity) != calls_.end()) {
        while (calls_.back().identity != identity) {
            end_innermost();
        }
        end_innermost();
    }
}

void OpenCalls::end_all() noexcept {
    while (calls_.size() > 1) {
        end_innermost();
    }
}

void OpenCalls::forget_ranges() noexcept {
    for (Call& call : calls_) {
        call.scope = detail::no_scope;
    }
    calibration_.forget_recording();
}

}  // namespace tare::python
