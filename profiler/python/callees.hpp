#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <tare/detail/label.hpp>

#include "profiler/python/python_api.hpp"

/// What the hook knows of each function: its name, and what to do when it is called.
namespace tare::python {

// NOLINTNEXTLINE(performance-enum-size): a Callee fills a pointer, and has no padding.
enum class Role : std::uint32_t {
    unknown,
    recorded,
    probed,         ///< What a probe calls. It takes the same path, into the probe's recording.
    runs_thread,    ///< Recorded. Its `self` is the threading.Thread that it runs in.
    starts_thread,  ///< Recorded. There is a new thread when it returns.
    hidden,         ///< tare's own. Neither it nor the C functions that it calls are recorded.
    probing,        ///< The loop of a probe.
};

struct Callee {
    detail::NameId name = 0;
    Role role = Role::unknown;
};

struct KnownCFunction {
    const PyMethodDef* definition = nullptr;
    const char* own_name = nullptr;  ///< Another function may be defined where a freed one was.
    Callee callee;
};

inline constinit CodeSlot callee_slot;
inline constinit std::array<KnownCFunction, 1024> recent_c_functions{};

[[gnu::always_inline]] inline KnownCFunction& recent_for(const PyMethodDef& definition) noexcept {
    const std::size_t place = reinterpret_cast<std::uintptr_t>(&definition) / sizeof(definition);
    return recent_c_functions[place % recent_c_functions.size()];
}

/// Before any other use. The code of the files in `own_folder` is hidden.
void prepare_callees(std::string own_folder);
void set_role(PyObject* code, Role role);
void set_role(const PyMethodDef& definition, Role role);

// These two name a function at its first call.
/// `code` is that of the running frame.
Callee callee_of(PyObject* code);
/// `callable` is a built-in function or a method descriptor.
Callee callee_of(const PyMethodDef& definition, PyObject* callable);

// For the hot path. The role is unknown unless callee_of() has been asked, and for a C function
// asked lately.
[[gnu::always_inline]] inline Callee known_callee(PyObject* code) noexcept {
    return std::bit_cast<Callee>(callee_slot.get(code));
}
[[gnu::always_inline]] inline Callee known_callee(const PyMethodDef& definition) noexcept {
    const KnownCFunction& recent = recent_for(definition);
    return recent.definition == &definition && recent.own_name == definition.ml_name ? recent.callee
                                                                                     : Callee{};
}

}  // namespace tare::python
