#include "profiler/python/hook_calibration.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <tare/detail/shipped.hpp>

#include "profiler/python/callees.hpp"

namespace tare::python {
namespace {

using detail::Hook;
using detail::HookMeter;
using detail::Ticks;

/// A thread measures the kind of its latest call this often, which takes about a hundredth of those
/// calls' time. It is a prime, so that no loop of the program's keeps step with it.
constexpr int calls_between_updates = 32749;

/// A function of _probes.py, in the copy that the hook sees and in the one that it does not.
struct Loop {
    const char* name;
    PyObject* hooked = nullptr;
    PyObject* unhooked = nullptr;
};

struct CallKind {
    Hook hook;
    Loop loop;
    detail::HookCost cost{};
    Ticks usual_ticks = 0;  ///< Of measuring it.
};

constinit std::array<CallKind, 4> call_kinds{{{Hook::python_function, {"call_function"}},
                                              {Hook::python_generator, {"resume_generator"}},
                                              {Hook::c_function, {"call_c_function"}},
                                              {Hook::c_method, {"call_c_method"}}}};
constinit Loop loop_without_calls{"make_no_calls"};
constinit PyObject* probe_items = nullptr;
/// The recording in whose ticks the costs are.
constinit detail::Epoch measured_session = detail::off;

constinit unsigned forks = 0;

/// A signal handler inside a probe has forked, and the meter is the parent's.
struct Forked {};

void run_loop(PyObject* loop) {
    const unsigned forks_before = forks;
    run_python([&] { return PyObject_CallOneArg(loop, probe_items); });
    if (forks != forks_before) {
        throw Forked{};
    }
}

PyObject* do_nothing(PyObject* /*self*/, PyObject* argument) { return Py_NewRef(argument); }

constinit std::array<PyMethodDef, 2> probed_functions{
    {{"empty_c_function", do_nothing, METH_O, nullptr}, {}}};
constinit std::array<PyMethodDef, 2> probed_methods{
    {{"empty_c_method", do_nothing, METH_O, nullptr}, {}}};

void run_hooked(const Loop& loop) {
    const HooksOn hooks;
    run_loop(loop.hooked);
}

/// With sys.monitoring, code runs at full speed only after the hook has seen it and declined.
void run_unhooked(const Loop& loop) {
    std::optional<HooksOn> hooks;
    if (has_monitoring) {
        hooks.emplace();
    }
    run_loop(loop.unhooked);
}

/// Any hook makes Python 3.11 run all bytecode more slowly, calls or no calls. That cannot be taken
/// off, since nothing tells bytecode's time from that of an operator written in C. So a call keeps
/// the same slowdown, and stays in proportion to the code around it.
double slowdown_of_bytecode(const HookMeter& meter, double loop_ticks) {
    if (has_monitoring) {
        return 1;
    }
    const double hooked = meter.ticks_of([] { run_hooked(loop_without_calls); }) - loop_ticks;
    const double unhooked = meter.ticks_of([] { run_unhooked(loop_without_calls); });
    return std::max(1.0, hooked / std::max(1.0, unhooked));
}

void measure(CallKind& kind, const HookMeter& meter, detail::ProbeRecording& probe) {
    // The loop's own call meets the hook too.
    const double loop_ticks = call_kinds[0].cost.inside + call_kinds[0].cost.outside;
    const double unhooked_ticks =
        slowdown_of_bytecode(meter, loop_ticks) * meter.ticks_of([&] { run_unhooked(kind.loop); });
    kind.cost = meter.cost_of([&] { run_hooked(kind.loop); }, probe, unhooked_ticks + loop_ticks);
}

void measure_all(const HookMeter& meter, detail::ProbeRecording& probe) {
    // The first rounds let the interpreter specialise the probes.
    for (int round = 0; round < 4; ++round) {
        for (CallKind& kind : call_kinds) {
            measure(kind, meter, probe);
        }
    }
}

bool has_measured_this_session() noexcept {
    return measured_session == detail::shipped_channel.session_id.load_relaxed();
}

void record_costs(const HookMeter& meter) noexcept {
    for (const CallKind& kind : call_kinds) {
        meter.record(kind.hook, kind.cost);
    }
}

void measure_and_record(Hook due, const HookMeter& meter, detail::ProbeRecording& probe) {
    const Ticks start = meter.now();
    if (!has_measured_this_session()) {
        measured_session = detail::shipped_channel.session_id.load_relaxed();
        measure_all(meter, probe);
        record_costs(meter);
        meter.record_own_time(meter.now() - start);
        return;
    }
    CallKind& kind = *std::ranges::find(call_kinds, due, &CallKind::hook);
    measure(kind, meter, probe);
    record_costs(meter);
    // Far more than usual was a wait for another thread, which the program would have had too.
    const Ticks elapsed = meter.now() - start;
    kind.usual_ticks = kind.usual_ticks > 0 ? std::min(elapsed, 2 * kind.usual_ticks) : elapsed;
    meter.record_own_time(kind.usual_ticks);
}

}  // namespace

void prepare_probes(PyObject* hooked, PyObject* unhooked) {
    const auto find = [&](Loop& loop) {
        loop.hooked = checked(PyMapping_GetItemString(hooked, loop.name)).release();
        loop.unhooked = checked(PyMapping_GetItemString(unhooked, loop.name)).release();
        set_role(PyFunction_GetCode(loop.hooked), Role::probing);
    };
    for (CallKind& kind : call_kinds) {
        find(kind.loop);
    }
    find(loop_without_calls);
    for (const char* const name : {"empty_function", "empty_generator"}) {
        set_role(PyFunction_GetCode(checked(PyMapping_GetItemString(hooked, name)).get()),
                 Role::probed);
    }
    set_role(probed_functions[0], Role::probed);
    set_role(probed_methods[0], Role::probed);
    probe_items = checked(PyMapping_GetItemString(hooked, "ITEMS")).release();
}

void add_probed_functions(PyObject* module) {
    std::array<PyType_Slot, 2> slots{{{Py_tp_methods, probed_methods.data()}, {}}};
    PyType_Spec spec{"tare._native.Probed", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT, slots.data()};
    if (PyModule_AddFunctions(module, probed_functions.data()) != 0 ||
        PyModule_AddObjectRef(module, "Probed", checked(PyType_FromSpec(&spec)).get()) != 0 ||
        PyModule_AddIntConstant(module, "PROBE_CALLS", detail::ProbeRecording::calls) != 0) {
        throw PythonError{};
    }
}

void ThreadCalibration::note_due(detail::Epoch epoch, Hook latest) noexcept {
    calls_until_update_ = calls_between_updates;
    if (std::exchange(epoch_, epoch) == epoch || !has_measured_this_session()) {
        due_ = latest;
    } else if (const std::optional<HookMeter> meter = HookMeter::of_this_thread()) {
        record_costs(*meter);
    }
}

void ThreadCalibration::measure_if_due() {
    const Hook due = std::exchange(due_, Hook::none);
    // A signal handler or a finalizer may run inside a probe, and a debugger would step into one.
    if (due == Hook::none || is_measuring_ || PyThreadState_Get()->c_tracefunc != nullptr) {
        return;
    }
    const std::optional<HookMeter> meter = HookMeter::of_this_thread();
    is_measuring_ = true;
    const bool has_failed = or_on_error(true, [&] {
        try {
            if (meter) {
                measure_and_record(due, *meter, probe_);
            }
        } catch (const Forked&) {
            epoch_ = detail::off;
        }
        return false;
    });
    is_measuring_ = false;
    // Only the probe has passed the recursion limit. Any other error is a signal handler's.
    if (has_failed && PyErr_ExceptionMatches(PyExc_RecursionError) == 0) {
        throw PythonError{};
    }
    PyErr_Clear();
}

void ThreadCalibration::forget_recording() noexcept {
    ++forks;
    epoch_ = detail::off;
}

}  // namespace tare::python
