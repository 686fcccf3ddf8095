// The extension tare._native. _native.pyi describes its functions.

#include <array>
#include <cstdlib>

#include <tare/ranges.hpp>
#include <tare/tare.h>

#include "profiler/control/whole_run.hpp"
#include "profiler/python/hook.hpp"
#include "profiler/python/open_calls.hpp"
#include "profiler/python/range_type.hpp"

namespace tare::python {
namespace {

using detail::Shipped;

constinit bool is_hooked = false;

void parse(PyObject* arguments, const char* format, auto*... values) {
    if (PyArg_ParseTuple(arguments, format, values...) == 0) {
        throw PythonError{};
    }
}

PyObject* mark(PyObject* /*module*/, PyObject* arguments) {
    return none_or_error([&] {
        PyObject* name = nullptr;
        parse(arguments, "U:mark", &name);
        if (Shipped::is_live()) {
            tare_mark(detail::intern(utf8(name)).id);
        }
    });
}

PyObject* counter(PyObject* /*module*/, PyObject* arguments) {
    return none_or_error([&] {
        PyObject* name = nullptr;
        double value = 0;
        parse(arguments, "Ud:counter", &name, &value);
        if (Shipped::is_live()) {
            tare_counter(detail::intern(utf8(name)).id, value);
        }
    });
}

PyObject* set_id(PyObject* /*module*/, PyObject* id) {
    return none_or_error([&] {
        if (Shipped::is_live()) {
            const HooksOff hooks;
            set_range_id(utf8(run_python([&] { return PyObject_Str(id); }).get()));
        }
    });
}

PyObject* has_recording(PyObject* /*module*/, PyObject* /*nothing*/) {
    return PyBool_FromLong(detail::shipped_channel.session_id.load_relaxed() != detail::off ? 1
                                                                                            : 0);
}

PyObject* trace_owner(PyObject* /*module*/, PyObject* /*nothing*/) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): Python changes the environment only under its lock.
    const char* const owner = std::getenv("TARE_TRACE_OWNER");
    return owner != nullptr ? PyUnicode_DecodeFSDefault(owner) : Py_NewRef(Py_None);
}

PyObject* start_hook(PyObject* /*module*/, PyObject* arguments) {
    return none_or_error([&] {
        PyObject* own_folder = nullptr;
        PyObject* hooked_probes = nullptr;
        PyObject* unhooked_probes = nullptr;
        parse(arguments, "UOO:start_hook", &own_folder, &hooked_probes, &unhooked_probes);
        prepare_callees(utf8(own_folder));
        prepare_probes(hooked_probes, unhooked_probes);
        install_hook();
        is_hooked = true;
    });
}

PyObject* stop_hook(PyObject* /*module*/, PyObject* /*nothing*/) {
    return or_on_error<PyObject*>(nullptr, [&] {
        const bool was_kept = !std::exchange(is_hooked, false) || remove_hook();
        OpenCalls::of_this_thread().end_all();
        return PyBool_FromLong(was_kept ? 1 : 0);
    });
}

PyObject* forget_parents_calls(PyObject* /*module*/, PyObject* /*nothing*/) {
    return none_or_error([] { OpenCalls::of_this_thread().forget_ranges(); });
}

PyObject* finish_recording(PyObject* /*module*/, PyObject* /*nothing*/) {
    return none_or_error(detail::finish_whole_run);
}

constinit std::array<PyMethodDef, 10> native_functions{
    {{"mark", mark, METH_VARARGS, "mark(name, /)\n--\n\nRecords an instant."},
     {"counter", counter, METH_VARARGS,
      "counter(name, value, /)\n--\n\nRecords the value that a counter has from now on."},
     {"set_range_id", set_id, METH_O,
      "set_range_id(id, /)\n--\n\nGives the innermost range an id, which tare slowest shows."},
     {"has_recording", has_recording, METH_NOARGS, nullptr},
     {"trace_owner", trace_owner, METH_NOARGS, nullptr},
     {"start_hook", start_hook, METH_VARARGS, nullptr},
     {"stop_hook", stop_hook, METH_NOARGS, nullptr},
     {"forget_parents_calls", forget_parents_calls, METH_NOARGS, nullptr},
     {"finish_recording", finish_recording, METH_NOARGS, nullptr},
     {}}};

constinit PyModuleDef native_module = module_definition("tare._native", native_functions.data());

}  // namespace
}  // namespace tare::python

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native() {
    using namespace tare::python;
    return or_on_error<PyObject*>(nullptr, [] {
        Reference module = checked(PyModule_Create(&native_module));
        add_range_type(module.get());
        add_probed_functions(module.get());
        return module.release();
    });
}
