// The hook of Python 3.11: the profile function of each thread.

#include "profiler/python/hook.hpp"
#include "profiler/python/open_calls.hpp"

// It spares each call one into the interpreter. The layouts of 3.11 no longer change.
#include <internal/pycore_frame.h>

namespace tare::python {
namespace {

PyObject* code_of(PyFrameObject* frame) noexcept {
    return reinterpret_cast<PyObject*>(frame->f_frame->f_code);
}

const PyMethodDef& definition_of(PyObject* function) noexcept {
    return *reinterpret_cast<PyCFunctionObject*>(function)->m_ml;
}

[[gnu::noinline]] int on_any_event(PyFrameObject* frame, int event, PyObject* argument) noexcept {
    return or_on_error(-1, [&] {
        OpenCalls& calls = OpenCalls::of_this_thread();
        if (event == PyTrace_CALL) {
            calls.begin(frame, callee_of(code_of(frame)), false);
        } else if (event == PyTrace_RETURN) {
            if (calls.end(frame) == Role::unknown &&
                callee_of(code_of(frame)).role != Role::hidden) {
                calls.unwind_through(frame);
            }
        } else if (event == PyTrace_C_CALL) {
            calls.begin_c(frame, &definition_of(argument), argument);
        } else if (event == PyTrace_C_EXCEPTION) {
            calls.end(&definition_of(argument));
        } else if (calls.return_from_c(definition_of(argument)) == Role::starts_thread) {
            install_hook();  // The new thread has its state, and cannot have run yet.
        }
        return 0;
    });
}

[[gnu::noinline]] int on_python_call(OpenCalls& calls, PyFrameObject* frame) noexcept {
    return calls.try_begin(frame, known_callee(code_of(frame)), false)
               ? 0
               : on_any_event(frame, PyTrace_CALL, nullptr);
}

[[gnu::noinline]] int on_c_call(OpenCalls& calls, PyFrameObject* frame,
                                PyObject* function) noexcept {
    const PyMethodDef& definition = definition_of(function);
    return calls.is_innermost(frame) && calls.try_begin(&definition, known_callee(definition), true)
               ? 0
               : on_any_event(frame, PyTrace_C_CALL, function);
}

int on_event(PyObject* /*own*/, PyFrameObject* frame, int event, PyObject* argument) noexcept {
    if (OpenCalls* const calls = OpenCalls::if_made()) [[likely]] {
        if (event == PyTrace_CALL) {
            return on_python_call(*calls, frame);
        }
        if (event == PyTrace_C_CALL) {
            return on_c_call(*calls, frame, argument);
        }
        if (calls->try_end(event == PyTrace_RETURN ? static_cast<const void*>(frame)
                                                   : &definition_of(argument))) [[likely]] {
            return 0;
        }
    }
    return on_any_event(frame, event, argument);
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
