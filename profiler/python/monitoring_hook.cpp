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

// Each of these takes an event's arguments, and returns whether its code is hidden.

bool on_entry(PyObject* const* arguments) {
    PyObject* const code = arguments[0];
    const Callee callee = callee_of(code);
    if (callee.role != Role::hidden) [[likely]] {
        OpenCalls::of_this_thread().begin(code, callee);
    }
    return callee.role == Role::hidden;
}

bool on_exit(PyObject* const* arguments) {
    PyObject* const code = arguments[0];
    OpenCalls& calls = OpenCalls::of_this_thread();
    if (calls.end(code) != Role::unknown) [[likely]] {
        return false;
    }
    if (callee_of(code).role == Role::hidden) {
        return true;
    }
    calls.unwind_through(code);
    return false;
}

/// Null unless `callable`, which is taken out of its bound method, is a C function.
[[gnu::always_inline]] inline const PyMethodDef* c_definition(PyObject*& callable) {
    if (Py_IS_TYPE(callable, &PyMethod_Type)) {
        callable = reinterpret_cast<PyMethodObject*>(callable)->im_func;
    }
    if (Py_IS_TYPE(callable, &PyCFunction_Type) || Py_IS_TYPE(callable, &PyCMethod_Type)) {
        return reinterpret_cast<PyCFunctionObject*>(callable)->m_ml;
    }
    return Py_IS_TYPE(callable, &PyMethodDescr_Type)
               ? reinterpret_cast<PyMethodDescrObject*>(callable)->d_method
               : nullptr;
}

/// This comes before every call, whatever is called.
bool on_call(PyObject* const* arguments) {
    PyObject* const caller = arguments[0];
    PyObject* callable = arguments[2];
    OpenCalls& calls = OpenCalls::of_this_thread();
    const PyMethodDef* const definition = c_definition(callable);
    const bool is_open = definition != nullptr ? calls.begin_c(caller, *definition, callable)
                                               : calls.is_running(caller);
    return !is_open && callee_of(caller).role == Role::hidden;
}

bool on_c_exit(PyObject* const* arguments) {
    PyObject* callable = arguments[2];
    if (const PyMethodDef* const definition = c_definition(callable)) {
        OpenCalls::of_this_thread().end(definition);
    }
    return false;
}

/// A callable that the interpreter calls directly. A built-in function would first check its
/// arguments and the recursion limit.
struct Callback {
    PyObject base;
    vectorcallfunc function;
};

template <bool (*handle)(PyObject* const*), bool may_disable>
PyObject* call_back(PyObject* /*self*/, PyObject* const* arguments, std::size_t /*count*/,
                    PyObject* /*keywords*/) {
    return or_on_error<PyObject*>(nullptr, [&] {
        return handle(arguments) && may_disable ? Py_NewRef(disable) : Py_NewRef(Py_None);
    });
}

struct Event {
    const char* name;
    vectorcallfunc function;
};

constexpr std::array<Event, 9> events{{{"PY_START", call_back<on_entry, true>},
                                       {"PY_RESUME", call_back<on_entry, true>},
                                       {"PY_THROW", call_back<on_entry, false>},
                                       {"PY_RETURN", call_back<on_exit, true>},
                                       {"PY_YIELD", call_back<on_exit, true>},
                                       {"PY_UNWIND", call_back<on_exit, false>},
                                       {"CALL", call_back<on_call, true>},
                                       {"C_RETURN", call_back<on_c_exit, false>},
                                       {"C_RAISE", call_back<on_c_exit, false>}}};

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
