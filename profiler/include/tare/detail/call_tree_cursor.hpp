#pragma once

#include <cstdint>
#include <string_view>

#include <tare/detail/atomic.hpp>
#include <tare/detail/label.hpp>

/// The hot path of sampling mode.
namespace tare::detail {

/// A node of one thread's call tree: a name, under the names of the ranges around it.
struct CallTreeNode {
    /// Null if only the cold path knows where the end of this range leads.
    CallTreeNode* parent = nullptr;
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
struct CallTreeCursor {
    /// The one word that the sampler reads. Release, so that it finds a new node whole.
    Atomic<CallTreeNode*> current;
    /// Each name's most recent node, which is nearly always the one wanted. No entry is null or has
    /// a null parent. It is found by the name and not through `current`, so that a range need not
    /// wait for the store of the range before it.
    CallTreeNode* recent[256];  // NOLINT(modernize-avoid-c-arrays): <array> is slow to compile.

    [[gnu::always_inline]] CallTreeNode*& recent_for(NameId name) noexcept {
        return recent[name % 256];
    }

    [[gnu::always_inline]] bool enter(NameId name) noexcept {
        return enter_under(current.load_relaxed(), name);
    }

    /// Enters a node that the thread has had before, by its name's id, or by 0 and its text.
    bool look_up(NameId name, std::string_view text) noexcept;

    /// Leaves the present node for its sibling.
    [[gnu::always_inline]] bool go_on_to(NameId name) noexcept {
        return enter_under(current.load_relaxed()->parent, name);
    }

    [[gnu::always_inline]] bool leave() noexcept {
        CallTreeNode* const parent = current.load_relaxed()->parent;
        if (parent == nullptr) [[unlikely]] {
            return false;
        }
        current.store_release(parent);
        return true;
    }

private:
    [[gnu::always_inline]] bool enter_under(const CallTreeNode* parent, NameId name) noexcept {
        CallTreeNode* const node = recent_for(name);
        if (node->parent != parent || node->name != name) [[unlikely]] {
            return false;
        }
        node->count_call();
        current.store_release(node);
        return true;
    }
};

}  // namespace tare::detail
