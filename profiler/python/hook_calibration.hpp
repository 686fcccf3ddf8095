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
    /// For each range that the hook begins. Returns whether to call note_due().
    [[gnu::always_inline]] bool count_call(detail::Epoch epoch) noexcept {
        return --calls_until_update_ <= 0 || epoch != epoch_;
    }
    /// A recording that is new to the thread gets the known costs. Otherwise `latest` falls due.
    [[gnu::cold]] void note_due(detail::Epoch epoch, detail::Hook latest) noexcept;
    /// Only inside the hook. It runs Python code, and throws if a signal handler does.
    void measure_if_due();

    [[nodiscard]] detail::ProbeRecording& probe() noexcept { return probe_; }
    /// In the child of a fork.
    void forget_recording() noexcept;

private:
    int calls_until_update_ = 0;
    detail::Epoch epoch_ = detail::off;  ///< The latest in which it recorded the costs.
    detail::Hook due_ = detail::Hook::none;
    bool is_measuring_ = false;
    detail::ProbeRecording probe_;
};

}  // namespace tare::python
