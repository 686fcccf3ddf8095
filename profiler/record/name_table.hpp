#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

#include <tare/detail/label.hpp>
#include <tare/detail/own_pages.hpp>

#include "profiler/record/hook.hpp"

namespace tare::detail {

/// Held by intern().
extern constinit OnOwnPages<std::mutex> name_table_mutex_pages;
inline constexpr std::mutex& name_table_mutex = name_table_mutex_pages.value;

/// A line of a source file that uses a name. None changes or goes away.
struct CallSite {
    NameId name = 0;
    NameId file = 0;
    std::uint32_t line = 0;
    const CallSite* earlier = nullptr;
    const CallSite* earlier_of_name = nullptr;
};

/// For all call sites, with their names and files. It keeps their list small enough for any trace.
inline constexpr std::size_t most_call_site_bytes = std::size_t{4} << 20;

/// The head of the list of all that intern_at() has noted so far.
const CallSite* latest_call_site() noexcept;

/// intern_at(), for the ranges that a hook begins. A text has another id for each kind of hook.
Label intern_for(Hook hook, std::string_view text, std::string_view file = {},
                 std::uint32_t line = 0) noexcept;
Hook hook_of(NameId id) noexcept;

/// The ids so far run from 1 to this.
NameId interned_names() noexcept;

/// Keeps a copy of the name table, such as in a file.
class NameMirror {
public:
    /// In order of id, under the table's lock, and before any event can hold the id.
    virtual void add_name(NameId id, std::string_view text, Hook hook) noexcept = 0;
    /// Likewise, after its name and its file.
    virtual void add_call_site(const CallSite& site) noexcept = 0;

    NameMirror* next_mirror = nullptr;

protected:
    ~NameMirror() = default;
};

/// Gives it the names and call sites so far, and each new one.
void mirror_names_to(NameMirror& mirror) noexcept;
void stop_mirroring_names_to(NameMirror& mirror) noexcept;
/// In the child of a fork, with the lock held.
void forget_name_mirrors() noexcept;

}  // namespace tare::detail
