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
    runs_thread,    ///< Recorded. Its `self` is the threading.Thread that it runs in.
    starts_thread,  ///< Recorded. There is a new thread when it returns.
    hidden,         ///< tare's own. Neither it nor the C functions that it calls are recorded.
    probing,        ///< The loop of a probe.
    probed,         ///< What a probe calls.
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

/// Before any other use. The code of the files in `own_folder` is hidden.
void prepare_callees(std::string own_folder);
void set_role(PyObject* code, Role role);
void set_role(const PyMethodDef& definition, Role role);

/// These name a function at its first call.
[[gnu::cold]] Callee name_code(PyObject* code);
[[gnu::cold]] KnownCFunction find_c_function(const PyMethodDef& definition, PyObject* callable);

/// `code` is that of the running frame.
[[gnu::always_inline]] inline Callee callee_of(PyObject* code) {
    void* const known = callee_slot.get(code);
    return known != nullptr ? std::bit_cast<Callee>(known) : name_code(code);
}

/// `callable` is a built-in function or a method descriptor.
[[gnu::always_inline]] inline Callee callee_of(const PyMethodDef& definition, PyObject* callable) {
    const std::size_t place = reinterpret_cast<std::uintptr_t>(&definition) / sizeof(definition);
    KnownCFunction& recent = recent_c_functions[place % recent_c_functions.size()];
    if (recent.definition != &definition || recent.own_name != definition.ml_name) [[unlikely]] {
        recent = find_c_function(definition, callable);
    }
    return recent.callee;
}

}  // namespace tare::python
