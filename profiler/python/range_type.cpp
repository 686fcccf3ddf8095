#include "profiler/python/range_type.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include <tare/ranges.hpp>

#include "profiler/record/own_time.hpp"

namespace tare::python {
namespace {

using detail::Kind;
using detail::Shipped;

/// An instruction that enters ranges.
struct Site {
    /// Its ranges end in its frame, with no suspension before that, and so nest with all others.
    bool nests;
    /// The first name that it had. Only that is interned, as the others may be without bound.
    detail::Label name;
};
using SitesByOffset = std::map<int, Site>;

constinit CodeSlot sites_slot;

/// One use of a Range, which may be entered recursively and on several threads.
struct RangeUse {
    const PyFrameObject* frame;  ///< The frame that entered it.
    detail::Nesting scope = detail::no_scope;
    AsyncSpan span{};  ///< In place of the scope, if it may not nest.
};

struct RangeState {
    std::string name;
    detail::NameId name_id = 0;  ///< Set if it was made with a file and a line.
    std::vector<RangeUse> entries{};
};

struct Range {
    PyObject base;
    RangeState state;
};

RangeState& state_of(PyObject* range) { return reinterpret_cast<Range*>(range)->state; }

Site describe_site(PyFrameObject* frame, PyObject* code, const RangeState& range) {
    const detail::OwnTime own_time{detail::shipped_cursor, Shipped::live()};
    const HooksOff hooks;
    const Reference module =
        run_python([] { return PyImport_ImportModule("tare._with_statements"); });
    const Reference nests = run_python([&] {
        return PyObject_CallMethod(module.get(), "nests", "Oi", code, PyFrame_GetLasti(frame));
    });
    const std::string file = utf8(reinterpret_cast<PyCodeObject*>(code)->co_filename);
    const auto line = static_cast<std::uint32_t>(PyFrame_GetLineNumber(frame));
    return {nests.get() == Py_True,
            detail::intern_at(range.name, range.name_id == 0 ? file : "", line)};
}

const Site& site_in(PyFrameObject* frame, const RangeState& range) {
    const Reference code{reinterpret_cast<PyObject*>(PyFrame_GetCode(frame))};
    auto* sites = static_cast<SitesByOffset*>(sites_slot.get(code.get()));
    if (sites == nullptr) {
        sites_slot.set(code.get(), sites = new SitesByOffset);
    }
    const int offset = PyFrame_GetLasti(frame);
    const auto known = sites->find(offset);
    return known != sites->end()
               ? known->second
               : sites->emplace(offset, describe_site(frame, code.get(), range)).first->second;
}

detail::Nesting begin_range(const RangeState& range, const Site& site) {
    const detail::NameId name = range.name_id != 0               ? range.name_id
                                : range.name == site.name.text() ? site.name.id
                                                                 : 0;
    return name != 0 ? Shipped::begin_scope<Kind::begin, detail::InternedNames>(name)
                     : Shipped::begin_scope<Kind::begin_text, detail::InlineCopyNames>(range.name);
}

PyObject* enter_range(PyObject* self, PyObject* /*nothing*/) {
    return or_on_error<PyObject*>(nullptr, [&] {
        RangeState& range = state_of(self);
        PyFrameObject* const frame = PyEval_GetFrame();
        const Site* const site =
            frame != nullptr && Shipped::is_live() ? &site_in(frame, range) : nullptr;
        RangeUse& entry = range.entries.emplace_back(RangeUse{frame});
        if (site != nullptr && site->nests) {
            entry.scope = begin_range(range, *site);
        } else if (Shipped::is_live()) {
            entry.span = AsyncSpan{range.name};
        }
        return Py_NewRef(self);
    });
}

PyObject* exit_range(PyObject* self, PyObject* const* /*error*/, Py_ssize_t /*count*/) {
    std::vector<RangeUse>& entries = state_of(self).entries;
    auto entry = std::find_if(
        entries.rbegin(), entries.rend(),
        [frame = PyEval_GetFrame()](const RangeUse& each) { return each.frame == frame; });
    if (entry == entries.rend()) {
        // Another frame entered it, such as one of contextlib.ExitStack.
        entry = std::find_if(entries.rbegin(), entries.rend(),
                             [](const RangeUse& each) { return each.scope == detail::no_scope; });
    }
    if (entry != entries.rend()) {
        Shipped::end_scope(entry->scope);
        entry->span.end();
        entries.erase(std::next(entry).base());
    }
    return Py_NewRef(Py_None);
}

PyObject* new_range(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
    return or_on_error<PyObject*>(nullptr, [&] {
        static constexpr std::array<const char*, 4> names{"name", "file", "line", nullptr};
        PyObject* name = nullptr;
        PyObject* file = nullptr;
        unsigned line = 0;
        if (PyArg_ParseTupleAndKeywords(arguments, keywords, "U|$UI:range",
                                        const_cast<char**>(names.data()), &name, &file,
                                        &line) == 0) {
            throw PythonError{};
        }
        RangeState state{utf8(name)};
        if (file != nullptr) {
            state.name_id = detail::intern_call_site(state.name, utf8(file).c_str(), line);
        }
        Reference range = checked(type->tp_alloc(type, 0));
        new (&state_of(range.get())) RangeState{std::move(state)};
        return range.release();
    });
}

void delete_range(PyObject* self) {
    PyTypeObject* const type = Py_TYPE(self);
    state_of(self).~RangeState();
    type->tp_free(self);
    Py_DECREF(type);
}

PyObject* name_of_range(PyObject* self, void* /*closure*/) {
    const std::string& name = state_of(self).name;
    return PyUnicode_FromStringAndSize(name.data(), std::ssize(name));
}

}  // namespace

void add_range_type(PyObject* module) {
    sites_slot.reserve([](void* sites) { delete static_cast<SitesByOffset*>(sites); });
    static std::array<PyMethodDef, 3> methods{
        {{"__enter__", enter_range, METH_NOARGS, nullptr},
         {"__exit__", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(exit_range)),
          METH_FASTCALL, nullptr},
         {}}};
    static std::array<PyGetSetDef, 2> properties{
        {{"name", name_of_range, nullptr, nullptr, nullptr}, {}}};
    std::array<PyType_Slot, 5> slots{{{Py_tp_new, reinterpret_cast<void*>(new_range)},
                                      {Py_tp_dealloc, reinterpret_cast<void*>(delete_range)},
                                      {Py_tp_methods, methods.data()},
                                      {Py_tp_getset, properties.data()},
                                      {}}};
    PyType_Spec spec{"tare._native.Range", sizeof(Range), 0, Py_TPFLAGS_BASETYPE, slots.data()};
    if (PyModule_AddObjectRef(module, "Range", checked(PyType_FromSpec(&spec)).get()) != 0) {
        throw PythonError{};
    }
}

}  // namespace tare::python
