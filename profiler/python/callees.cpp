#include "profiler/python/callees.hpp"

#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include <tare/detail/pages.hpp>
#include <tare/detail/shipped.hpp>

#include "profiler/record/name_table.hpp"
#include "profiler/record/own_time.hpp"

namespace tare::python {
namespace {

using detail::Hook;

/// A function in a file. Its code may be compiled many times.
struct Definition {
    std::string qualified_name;
    std::string file;
    int line;

    auto operator<=>(const Definition&) const = default;
};

struct KnownFunctions {
    std::string own_folder;
    std::map<Definition, std::string> names;
    std::unordered_set<std::string> taken_names;
    std::unordered_map<const PyMethodDef*, KnownCFunction> c_functions;
};

KnownFunctions& known() { return detail::immortal<KnownFunctions>(); }

const PyCodeObject& as_code(PyObject* code) { return *reinterpret_cast<PyCodeObject*>(code); }

Definition source_of(PyObject* code) {
    const PyCodeObject& fields = as_code(code);
    return {utf8(fields.co_qualname), utf8(fields.co_filename), fields.co_firstlineno};
}

std::string running_module() {
    PyObject* const globals = PyEval_GetGlobals();
    PyObject* const name = globals != nullptr ? PyDict_GetItemString(globals, "__name__") : nullptr;
    return name != nullptr && PyUnicode_Check(name) ? utf8(name) : "";
}

/// The first function with a qualified name keeps it. Its namesakes get rows of their own, by a
/// name with their module, and with their line only if that is needed, since edits move lines.
const std::string& name_of(const Definition& definition, const std::string& module) {
    const auto [entry, is_new] = known().names.try_emplace(definition);
    if (is_new) {
        const std::string& plain = definition.qualified_name;
        const std::string opening = plain + " (" + (module.empty() ? definition.file : module);
        for (const std::string& name :
             {plain, opening + ')', opening + ':' + std::to_string(definition.line) + ')'}) {
            entry->second = name;
            if (known().taken_names.insert(name).second) {
                break;
            }
        }
    }
    return entry->second;
}

/// So that the main script's functions keep their plain names, whatever it imports first.
void name_all_inside(PyObject* code, const std::string& module) {
    PyObject* const constants = as_code(code).co_consts;
    for (Py_ssize_t index = 0; index < PyTuple_Size(constants); ++index) {
        if (PyObject* const inner = PyTuple_GetItem(constants, index); PyCode_Check(inner)) {
            name_of(source_of(inner), module);
            name_all_inside(inner, module);
        }
    }
}

/// Null if it is no method. The type of a bound method's object may only have inherited it.
const PyTypeObject* type_that_defines(const PyMethodDef& definition, PyObject* callable) {
    if (!PyCFunction_Check(callable)) {
        return PyDescr_TYPE(callable);
    }
    PyObject* const self = reinterpret_cast<PyCFunctionObject*>(callable)->m_self;
    if (self == nullptr) {
        return nullptr;
    }
    const bool is_of_class = (definition.ml_flags & (METH_CLASS | METH_STATIC)) != 0;
    PyObject* const bases =
        (is_of_class && PyType_Check(self) ? reinterpret_cast<PyTypeObject*>(self) : Py_TYPE(self))
            ->tp_mro;
    for (Py_ssize_t index = 0; bases != nullptr && index < PyTuple_Size(bases); ++index) {
        const auto* const base = reinterpret_cast<PyTypeObject*>(PyTuple_GetItem(bases, index));
        for (const PyMethodDef* method = base->tp_methods;
             method != nullptr && method->ml_name != nullptr; ++method) {
            if (method == &definition) {
                return base;
            }
        }
    }
    return nullptr;
}

Callee name_c_function(const PyMethodDef& definition, PyObject* callable) {
    const detail::OwnTime own_time{detail::shipped_cursor, detail::Shipped::live()};
    const PyTypeObject* const type = type_that_defines(definition, callable);
    std::string owner = type != nullptr ? type->tp_name : "";
    if (type == nullptr) {
        PyObject* const module = reinterpret_cast<PyCFunctionObject*>(callable)->m_module;
        owner = module != nullptr && PyUnicode_Check(module) ? utf8(module) : "";
    }
    // The methods of both begin and end ranges, which could not nest with ranges of their own.
    if (owner.starts_with("tare._") || owner.ends_with("_RecordFunctionFast")) {
        return {0, Role::hidden};
    }
    const std::string name =
        (owner.empty() || owner == "builtins" ? "" : owner + '.') + definition.ml_name;
    return {intern_for(type != nullptr ? Hook::c_method : Hook::c_function, name).id,
            name.starts_with("_thread.start_new") ? Role::starts_thread : Role::recorded};
}

Callee name_python_function(PyObject* code) {
    const Definition definition = source_of(code);
    if (definition.file.starts_with(known().own_folder)) {
        return {0, Role::hidden};
    }
    const std::string module = running_module();
    const std::string& name = name_of(definition, module);
    if (definition.qualified_name == "<module>" && module == "__main__") {
        name_all_inside(code, module);
    }
    const bool is_resumed =
        (as_code(code).co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)) != 0;
    const bool runs_thread =
        module == "threading" && definition.qualified_name == "Thread._bootstrap_inner";
    return {intern_for(is_resumed ? Hook::python_generator : Hook::python_function, name,
                       definition.file, static_cast<std::uint32_t>(definition.line))
                .id,
            runs_thread ? Role::runs_thread : Role::recorded};
}

}  // namespace

void prepare_callees(std::string own_folder) {
    callee_slot.reserve(nullptr);
    known().own_folder = std::move(own_folder);
}

void set_role(PyObject* code, Role role) {
    callee_slot.set(code, std::bit_cast<void*>(Callee{0, role}));
}

void set_role(const PyMethodDef& definition, Role role) {
    known().c_functions[&definition] = {&definition, definition.ml_name, {0, role}};
}

Callee callee_of(PyObject* code) {
    if (const Callee callee = known_callee(code); callee.role != Role::unknown) {
        return callee;
    }
    const detail::OwnTime own_time{detail::shipped_cursor, detail::Shipped::live()};
    const Callee callee = name_python_function(code);
    callee_slot.set(code, std::bit_cast<void*>(callee));
    return callee;
}

Callee callee_of(const PyMethodDef& definition, PyObject* callable) {
    if (const Callee callee = known_callee(definition); callee.role != Role::unknown) {
        return callee;
    }
    KnownCFunction& function = known().c_functions[&definition];
    if (function.own_name != definition.ml_name) {
        function = {&definition, definition.ml_name, name_c_function(definition, callable)};
    }
    return (recent_for(definition) = function).callee;
}

}  // namespace tare::python
