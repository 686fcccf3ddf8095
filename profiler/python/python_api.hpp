#pragma once

#include <Python.h>
#include <unistd.h>

#include <memory>
#include <new>
#include <string>
#include <string_view>

#ifdef Py_GIL_DISABLED
#error "tare's hook relies on the global interpreter lock, which this build of Python lacks."
#endif

/// The parts of CPython's C API that this extension wraps. Everything in this folder runs under the
/// global interpreter lock.
namespace tare::python {

inline constexpr bool has_monitoring = PY_VERSION_HEX >= 0x030C0000;

/// Thrown once Python's error indicator is set.
struct PythonError {};

struct Release {
    void operator()(PyObject* object) const noexcept { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, Release>;

/// Takes the result of a function that returns a new reference, or null for an error.
inline Reference checked(PyObject* result) {
    return result != nullptr ? Reference{result} : throw PythonError{};
}

/// The same, for a `call` that may run Python code, and so let go of the lock. Once the interpreter
/// is finalizing, older versions then end a daemon thread by unwinding it, which would run our
/// destructors with no lock. So the thread waits for the exit instead, as in later versions.
inline Reference run_python(auto call) {
    PyObject* result = nullptr;
    try {
        result = call();
    } catch (...) {
        for (;;) {
            pause();
        }
    }
    return checked(result);
}

/// For a function that Python calls: turns a C++ exception into Python's, and returns `failure`.
template <class Result>
[[gnu::always_inline]] inline Result or_on_error(Result failure, auto body) noexcept {
    try {
        return body();
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const PythonError&) {
        return failure;
    }
    return failure;
}

/// The same, for a function that returns None.
[[gnu::always_inline]] inline PyObject* none_or_error(auto body) noexcept {
    return or_on_error<PyObject*>(nullptr, [&] {
        body();
        return Py_NewRef(Py_None);
    });
}

/// A str as UTF-8. What that cannot hold, such as an undecodable byte of a path, is spelt out.
inline std::string utf8(PyObject* text) {
    const Reference bytes = checked(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
    return {PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get()))};
}

/// For an extension that keeps its state in globals. `functions` ends with an empty one.
constexpr PyModuleDef module_definition(const char* name, PyMethodDef* functions) {
    return {
        PyModuleDef_HEAD_INIT, name, nullptr, -1, functions, nullptr, nullptr, nullptr, nullptr};
}

/// A pointer of ours in each code object, which is null at first.
class CodeSlot {
public:
#if PY_VERSION_HEX >= 0x030C0000
    static constexpr auto request_index = PyUnstable_Eval_RequestCodeExtraIndex;
    static constexpr auto set_extra = PyUnstable_Code_SetExtra;
#else
    static constexpr auto request_index = _PyEval_RequestCodeExtraIndex;
    static constexpr auto set_extra = _PyCode_SetExtra;
#endif

    /// `release`, unless it is null, gets the pointer when its code object goes.
    void reserve(void (*release)(void*)) {
        index_ = request_index(release);
        if (index_ < 0) {
            PyErr_SetString(PyExc_RuntimeError, "other tools use all the slots of code objects");
            throw PythonError{};
        }
    }
    /// What Python's own function does, with no call. set() checks the layout.
    [[nodiscard, gnu::always_inline]] void* get(PyObject* code) const noexcept {
        const auto* const count =
            static_cast<const Py_ssize_t*>(reinterpret_cast<PyCodeObject*>(code)->co_extra);
        return count != nullptr && index_ < *count
                   ? reinterpret_cast<void* const*>(count + 1)[index_]
                   : nullptr;
    }
    void set(PyObject* code, void* value) const {
        if (set_extra(code, index_, value) != 0) {
            throw std::bad_alloc{};
        }
        if (get(code) != value) {
            PyErr_SetString(PyExc_RuntimeError, "tare does not know this Python's code objects");
            throw PythonError{};
        }
    }

private:
    Py_ssize_t index_ = -1;
};

/// Switches this thread's hooks, ours and any other tool's, for as long as it lasts.
template <void (*at_start)(PyThreadState*), void (*at_end)(PyThreadState*)>
class HookSwitch {
public:
    HookSwitch() { at_start(PyThreadState_Get()); }
    HookSwitch(const HookSwitch&) = delete;
    HookSwitch& operator=(const HookSwitch&) = delete;
    ~HookSwitch() { at_end(PyThreadState_Get()); }
};
using HooksOff = HookSwitch<PyThreadState_EnterTracing, PyThreadState_LeaveTracing>;
/// Only inside a hook, where they are off.
using HooksOn = HookSwitch<PyThreadState_LeaveTracing, PyThreadState_EnterTracing>;

}  // namespace tare::python
