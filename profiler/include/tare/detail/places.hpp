#pragma once

#include <cstdint>
#include <string_view>

#include <tare/detail/atomic.hpp>
#include <tare/detail/label.hpp>

/// The hot path of sampling mode.
namespace tare::detail {

/// A node of one thread's call tree: a name, under the names of the ranges around it.
struct Place {
    /// Null if only the cold path knows where the end of this range leads.
    Place* parent = nullptr;
    Atomic<std::uint64_t> calls;
    /// Where the recording's file has the count. tare never reads that, since anything may change a
    /// file. Relaxed: if a call races with a change of it, only a killed file lacks that call.
    Atomic<Atomic<std::uint64_t>*> copy_of_calls;
    NameId name = 0;

    [[gnu::always_inline]] void count_call() noexcept {
        calls.add_as_only_writer(1);
        copy_of_calls.load_relaxed()->add_as_only_writer(1);
    }
};

/// Where a thread is in its tree. Each function returns false if it has left its work to the cold
/// path.
struct PlaceCursor {
    /// The one word that the sampler reads. Release, so that it finds a new place whole.
    Atomic<Place*> current;
    /// The place that each name had last, which is nearly always the one wanted. None is null, nor
    /// has a null parent. It is found by the name and not through `current`, so that a range need
    /// not wait for the store of the range before it.
    Place* recent[256];  // NOLINT(modernize-avoid-c-arrays): <array> is slow to compile.

    [[gnu::always_inline]] Place*& recent_for(NameId name) noexcept { return recent[name % 256]; }

    [[gnu::always_inline]] bool enter(NameId name) noexcept {
        return enter_under(current.load_relaxed(), name);
    }

    /// Enters a place that the thread has had before, by its name's id, or by 0 and its text.
    bool look_up(NameId name, std::string_view text) noexcept;

    /// Leaves the present place for its sibling.
    [[gnu::always_inline]] bool go_on_to(NameId name) noexcept {
        return enter_under(current.load_relaxed()->parent, name);
    }

    [[gnu::always_inline]] bool leave() noexcept {
        Place* const parent = current.load_relaxed()->parent;
        if (parent == nullptr) [[unlikely]] {
            return false;
        }
        current.store_release(parent);
        return true;
    }

private:
    [[gnu::always_inline]] bool enter_under(const Place* parent, NameId name) noexcept {
        Place* const place = recent_for(name);
        if (place->parent != parent || place->name != name) [[unlikely]] {
            return false;
        }
        place->count_call();
        current.store_release(place);
        return true;
    }
};

}  // namespace tare::detail
