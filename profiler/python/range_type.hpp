#pragma once

#include "profiler/python/python_api.hpp"

namespace tare::python {

/// Adds Range, the context manager behind tare.range, to the extension's module.
void add_range_type(PyObject* module);

}  // namespace tare::python
