#pragma once

#include <vector>

#include "profiler/model/demangle.hpp"
#include "profiler/model/span.hpp"
#include "profiler/model/text_ids.hpp"

namespace tare::detail {

/// For a vector that is indexed by ids.
template <class T>
T& grown_to(std::vector<T>& items, std::size_t index) {
    if (index >= items.size()) {
        items.resize(index + 1);
    }
    return items[index];
}

/// Demangles the names of one trace's spans, and numbers them from 1.
class PlainNames {
public:
    NameId id_of(const Span& span) {
        if (span.name_id == 0 && !may_be_mangled(span.name)) {
            return names_.id_of(span.name);
        }
        NameId& known = span.name_id != 0 ? grown_to(by_name_id_, span.name_id)
                                          : grown_to(by_mangled_id_, mangled_.id_of(span.name));
        if (known == 0) {
            known = may_be_mangled(span.name) ? id_of(span.name) : names_.id_of(span.name, true);
        }
        return known;
    }
    NameId id_of(std::string_view name) { return names_.id_of(demangled(name)); }

    [[nodiscard]] std::string_view operator[](NameId id) const { return names_[id]; }
    [[nodiscard]] std::size_t size() const { return names_.size(); }

private:
    TextIds names_;
    /// Maps to an id of `names_`, or 0: from the trace's name id, and from an id of `mangled_`.
    std::vector<NameId> by_name_id_;
    std::vector<NameId> by_mangled_id_;
    TextIds mangled_;
};

}  // namespace tare::detail
