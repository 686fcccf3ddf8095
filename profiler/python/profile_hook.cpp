// The hook of Python 3.11: the profile function of each thread.

#include "profiler/python/hook.hpp"
#include "profiler/python/open_calls.hpp"

namespace tare::python {
namespace {

Callee callee_in(PyFrameObject* frame) {
    return callee_of(Reference{reinterpret_cast<PyObject*>(PyFrame_GetCode(frame))}.get());
}

const PyMethodDef& definition_of_c_function(PyObject* function) {
    return *reinterpret_cast<PyCFunctionObject*>(function)->m_ml;
}

int on_event(PyObject* /*own*/, PyFrameObject* frame, int event, PyObject* argument) {
    return or_on_error(-1, [&] {
        OpenCalls& calls = OpenCalls::of_this_thread();
        if (event == PyTrace_CALL) {
            if (const Callee callee = callee_in(frame); callee.role != Role::hidden) [[likely]] {
                calls.begin(frame, callee);
            }
        } else if (event == PyTrace_RETURN) {
            if (calls.end(frame) == Role::unknown && callee_in(frame).role != Role::hidden) {
                calls.unwind_through(frame);
            }
        } else if (event == PyTrace_C_CALL) {
            calls.begin_c(frame, definition_of_c_function(argument), argument);
        } else if (calls.end(&definition_of_c_function(argument)) == Role::starts_thread) {
            install_hook();  // The new thread has its state, and cannot have run yet.
        }
        return 0;
    });
}

void replace_in_every_thread(Py_tracefunc old_hook, Py_tracefunc new_hook) {
    for (PyThreadState* thread = PyInterpreterState_ThreadHead(PyInterpreterState_Get());
         thread != nullptr; thread = PyThreadState_Next(thread)) {
        if (thread->c_profilefunc == old_hook &&
            _PyEval_SetProfile(thread, new_hook, nullptr) != 0) {
            throw PythonError{};
        }
    }
}

}  // namespace

void install_hook() { replace_in_every_thread(nullptr, on_event); }

bool remove_hook() {
    const bool was_installed = PyThreadState_Get()->c_profilefunc == on_event;
    replace_in_every_thread(on_event, nullptr);
    return was_installed;
}

}  // namespace tare::python
