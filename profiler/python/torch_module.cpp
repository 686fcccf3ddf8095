// The extension tare._torch. It is apart from tare._native because loading it loads PyTorch.

#include <array>

#include <tare/torch.hpp>

#include "profiler/python/python_api.hpp"

namespace tare::python {
namespace {

PyObject* observe(PyObject* /*module*/, PyObject* annotations_nest) {
    try {
        // It is never destroyed, since daemon threads may run operators during the exit.
        [[maybe_unused]] static const auto* const observer =
            new TorchObserver{{annotations_nest == Py_True}};
        return Py_NewRef(Py_None);
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
        return nullptr;
    }
}

constinit std::array<PyMethodDef, 2> torch_functions{{{"observe", observe, METH_O, nullptr}, {}}};

constinit PyModuleDef torch_module = module_definition("tare._torch", torch_functions.data());

}  // namespace
}  // namespace tare::python

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__torch() { return PyModule_Create(&tare::python::torch_module); }
