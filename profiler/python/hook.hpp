#pragma once

#include "profiler/python/python_api.hpp"

/// profile_hook.cpp defines these for Python 3.11, and monitoring_hook.cpp for later versions.
namespace tare::python {

/// In every thread, now and later.
void install_hook();
/// Returns false if the program had replaced the hook on this thread.
bool remove_hook();

}  // namespace tare::python
