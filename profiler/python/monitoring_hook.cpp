// The hook of Python 3.12 and later: callbacks of sys.monitoring.

#include <array>
#include <cstddef>

#include "profiler/python/hook.hpp"
#include "profiler/python/open_calls.hpp"

namespace tare::python {
namespace {

/// A callback's answer, that the interpreter need not report this instruction again.
constinit PyObject* disable = nullptr;
constinit int tool_id = -1;

[[gnu::always_inline]] inline PyObject* unbound(PyObject* callable) noexcept {
    return Py_IS_TYPE(callable, &PyMethod_Type)
               ? reinterpret_cast<PyMethodObject*>(callable)->im_func
               : callable;
}

/// Null unless it is a C function.
[[gnu::always_inline]] inline const PyMethodDef* c_definition(PyObject* callable) noexcept {
    if (Py_IS_TYPE(callable, &PyCFunction_Type) || Py_IS_TYPE(callable, &PyCMethod_Type)) {
        return reinterpret_cast<PyCFunctionObject*>(callable)->m_ml;
    }
    return Py_IS_TYPE(callable, &PyMethodDescr_Type)
               ? reinterpret_cast<PyMethodDescrObject*>(callable)->d_method
               : nullptr;
}

// Each handler takes an event's arguments, which are the code, an offset in it, and for a call
// what is called. If its hot path fails, handle() follows, and returns whether the code is hidden.

struct Entry {
    static bool try_handle(OpenCalls& calls, PyObject* const* arguments) noexcept {
        return calls.try_begin(arguments[0], known_callee(arguments[0]), false);
    }
    static bool handle(OpenCalls& calls, PyObject* const* arguments) {
        const Callee callee = callee_of(arguments[0]);
        calls.begin(arguments[0], callee, false);
        return callee.role == Role::hidden;
    }
};

struct Exit {
    static bool try_handle(OpenCalls& calls, PyObject* const* arguments) noexcept {
        return calls.try_end(arguments[0]);
    }
    static bool handle(OpenCalls& calls, PyObject* const* arguments) {
        const bool is_hidden = callee_of(arguments[0]).role == Role::hidden;
        if (!is_hidden && calls.end(arguments[0]) == Role::unknown) {
            calls.unwind_through(arguments[0]);
        }
        return is_hidden;
    }
};

/// This comes before every call, whatever is called.
struct AnyCall {
    static bool try_handle(OpenCalls& calls, PyObject* const* arguments) noexcept {
        const PyMethodDef* const definition = c_definition(unbound(arguments[2]));
        return calls.is_innermost(arguments[0]) &&
               (definition == nullptr ||
                calls.try_begin(definition, known_callee(*definition), true));
    }
    static bool handle(OpenCalls& calls, PyObject* const* arguments) {
        PyObject* const callable = unbound(arguments[2]);
        return !calls.begin_c(arguments[0], c_definition(callable), callable) &&
               callee_of(arguments[0]).role == Role::hidden;
    }
};

/// This comes after a call of anything but a Python function.
template <bool has_raised>
struct OtherExit {
    static bool try_handle(OpenCalls& calls, PyObject* const* arguments) noexcept {
        const PyMethodDef* const definition = c_definition(unbound(arguments[2]));
        return definition == nullptr || calls.try_end(definition);
    }
    static bool handle(OpenCalls& calls, PyObject* const* arguments) {
        if (const PyMethodDef* const definition = c_definition(unbound(arguments[2]))) {
            has_raised ? calls.end(definition) : calls.return_from_c(*definition);
        }
        return false;
    }
};

/// A callable that the interpreter calls directly. A built-in function would first check its
/// arguments and the recursion limit.
struct Callback {
    PyObject base;
    vectorcallfunc function;
};

template <class Handler, bool may_disable>
[[gnu::noinline]] PyObject* call_back_cold(PyObject* const* arguments) noexcept {
    return or_on_error<PyObject*>(nullptr, [&] {
        const bool is_hidden = Handler::handle(OpenCalls::of_this_thread(), arguments);
        return Py_NewRef(is_hidden && may_disable ? disable : Py_None);
    });
}

template <class Handler, bool may_disable>
[[gnu::flatten]] PyObject* call_back(PyObject* /*self*/, PyObject* const* arguments,
                                     std::size_t /*count*/, PyObject* /*keywords*/) noexcept {
    OpenCalls* const calls = OpenCalls::if_made();
    if (calls != nullptr && Handler::try_handle(*calls, arguments)) [[likely]] {
        return Py_None;  // It is immortal.
    }
    return call_back_cold<Handler, may_disable>(arguments);
}

struct Event {
    const char* name;
    vectorcallfunc function;
};

constexpr std::array<Event, 9> events{{{"PY_START", call_back<Entry, true>},
                                       {"PY_RESUME", call_back<Entry, true>},
                                       {"PY_THROW", call_back<Entry, false>},
                                       {"PY_RETURN", call_back<Exit, true>},
                                       {"PY_YIELD", call_back<Exit, true>},
                                       {"PY_UNWIND", call_back<Exit, false>},
                                       {"CALL", call_back<AnyCall, true>},
                                       {"C_RETURN", call_back<OtherExit<false>, false>},
                                       {"C_RAISE", call_back<OtherExit<true>, false>}}};

Reference make_callback_type() {
    static constinit std::array<PyMemberDef, 2> members{
        {{"__vectorcalloffset__", Py_T_PYSSIZET, offsetof(Callback, function), Py_READONLY,
          nullptr},
         {}}};
    std::array<PyType_Slot, 3> slots{{{Py_tp_members, members.data()},
                                      {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                                      {}}};
    PyType_Spec spec{
        "tare._native.Callback", sizeof(Callback), 0,
        Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
        slots.data()};
    return checked(PyType_FromSpec(&spec));
}

PyObject* monitoring() { return PySys_GetObject("monitoring"); }

/// Takes an id that has no assigned use, so that the program can run cProfile or coverage too.
void take_tool_id() {
    for (const int id : {4, 3}) {
        if (checked(PyObject_CallMethod(monitoring(), "get_tool", "i", id)).get() == Py_None) {
            checked(PyObject_CallMethod(monitoring(), "use_tool_id", "is", id, "tare"));
            tool_id = id;
            return;
        }
    }
    PyErr_SetString(PyExc_RuntimeError, "other tools hold the spare ids of sys.monitoring");
    throw PythonError{};
}

}  // namespace

void install_hook() {
    take_tool_id();
    disable = checked(PyObject_GetAttrString(monitoring(), "DISABLE")).release();
    const Reference type = make_callback_type();
    const Reference flags = checked(PyObject_GetAttrString(monitoring(), "events"));
    long all_flags = 0;
    for (const auto& [name, function] : events) {
        const long flag = PyLong_AsLong(checked(PyObject_GetAttrString(flags.get(), name)).get());
        const Reference callback =
            checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.get()), 0));
        reinterpret_cast<Callback*>(callback.get())->function = function;
        checked(PyObject_CallMethod(monitoring(), "register_callback", "ilO", tool_id, flag,
                                    callback.get()));
        all_flags |= flag;
    }
    checked(PyObject_CallMethod(monitoring(), "set_events", "il", tool_id, all_flags));
}

bool remove_hook() {
    checked(PyObject_CallMethod(monitoring(), "set_events", "ii", tool_id, 0));
    return true;
}

}  // namespace tare::python
