#pragma once

#include <string_view>
#include <vector>

#include "profiler/decode/native/live_layout.hpp"

namespace tare::detail::native {

/// The names and call sites of the process that recorded a file. Each name is interned in this
/// process.
class StoredNames {
public:
    /// Takes entries, up to the first that is not whole.
    void add_entries(std::string_view bytes);
    void add_name(NameId stored_id, std::string_view text, Hook hook = Hook::none);
    /// For events that this very process recorded: its names so far keep their ids.
    void add_own_names();
    void add_call_site(const CallSite& site) { sites_.push_back(site); }

    /// From the file's id to this process's. A name that the file lacks becomes `lost_name`.
    void translate(NameId& id) const { id = id < own_ids_.size() ? own_ids_[id] : 0; }
    [[nodiscard]] std::vector<NameUse> call_sites() const;

private:
    std::vector<NameId> own_ids_;
    std::vector<CallSite> sites_;
};

}  // namespace tare::detail::native
