// A native extension with a range of its own, for every version of Python.

#define Py_LIMITED_API 0x030B0000  // NOLINT(readability-identifier-naming)
#include <Python.h>

#include <array>

#include <tare/ranges.hpp>

namespace {

PyObject* call_in_range(PyObject* /*module*/, PyObject* function) {
    TARE_RANGE("native range");
    return PyObject_CallNoArgs(function);
}

constinit std::array<PyMethodDef, 2> functions{
    {{"call_in_range", call_in_range, METH_O, nullptr}, {}}};

constinit PyModuleDef module{PyModuleDef_HEAD_INIT,
                             "extension",
                             nullptr,
                             -1,
                             functions.data(),
                             nullptr,
                             nullptr,
                             nullptr,
                             nullptr};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit_extension() { return PyModule_Create(&module); }
