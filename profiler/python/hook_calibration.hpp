#pragma once

#include <cstdint>

#include "profiler/python/python_api.hpp"
#include "profiler/record/hook_meter.hpp"

/// Measures what the interpreter and the hook add to each kind of call, by the probes of
/// _probes.py. A shared machine's speed changes, so that is done again and again.
namespace tare::python {

/// `hooked` and `unhooked` are two copies of the namespace of _probes.py.
void prepare_probes(PyObject* hooked, PyObject* unhooked);

/// Adds the probes' empty C function, and a type with an empty method, to the extension's module.
void add_probed_functions(PyObject* module);

/// One thread's part. The threads share their measurements, as few may live long enough for one.
class ThreadCalibration {
public:
    /// For each range that the hook begins. Returns whether update() is due.
    [[gnu::always_inline]] bool count_call(detail::Epoch epoch) noexcept {
        return --calls_until_update_ <= 0 || epoch != epoch_;
    }
    /// Only inside the hook. It runs Python code, and throws if a signal handler does.
    [[gnu::cold]] void update(detail::Epoch epoch, detail::Hook latest);

    [[nodiscard]] detail::ProbeRecording& probe() noexcept { return probe_; }
    void forget_recording() noexcept { epoch_ = detail::off; }

private:
    int calls_until_update_ = 0;
    detail::Epoch epoch_ = detail::off;  ///< The latest in which it recorded the costs.
    bool is_measuring_ = false;
    detail::ProbeRecording probe_;
};

}  // namespace tare::python
