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

/// Numbers the names of one trace's spans from 1, as people see them: demangled.
class PlainNames {
public:
    NameId id_of(const Span& span) {
        if (span.name_id == 0 && !may_be_mangled(span.name)) {
            return names_.id_of(span.name);
        }
        NameId& known = span.name_id != 0 ? grown_to(by_name_id_, span.name_id)
                                          : grown_to(by_mangled_id_, mangled_.id_of(span.name));
        return known != 0 ? known : known = id_of(span.name);
    }
    NameId id_of(std::string_view name) { return names_.id_of(demangled(name)); }

    [[nodiscard]] const std::string& operator[](NameId id) const { return names_[id]; }
    [[nodiscard]] std::size_t size() const { return names_.size(); }

private:
    TextIds names_;
    /// Each gives an id of `names_`, or 0: by the trace's name id, and by an id of `mangled_`.
    std::vector<NameId> by_name_id_;
    std::vector<NameId> by_mangled_id_;
    TextIds mangled_;
};

}  // namespace tare::detail
