#include "profiler/record/hook_path.hpp"

namespace tare::detail {

ProbeRecording::ProbeRecording() noexcept {
    node_.parent = &root_;
    node_.copy_of_calls.store_relaxed(&copy_of_calls_);
    tree_.recent_for(name) = &node_;
    cursor.nesting.store_relaxed(1);  // So that none of its scopes is no_scope.
}

void ProbeRecording::write_events() noexcept {
    read_stamps(nullptr);
    cursor.next.store_relaxed(words_.data());
    // An event need only begin below the limit.
    cursor.limit.store_relaxed(reinterpret_cast<std::intptr_t>(&words_.back()));
    cursor.base = read_tsc();
}

void ProbeRecording::count_calls() noexcept {
    read_stamps(nullptr);
    tree_.current.store_relaxed(&root_);
    cursor.next.store_relaxed(
        reinterpret_cast<Word*>(reinterpret_cast<std::byte*>(&tree_) + sampling_tag));
}

void ProbeRecording::read_stamps(Ticks (*read_clock)() noexcept) noexcept {
    read_clock_ = read_clock;
    inside_ = 0;
    cursor.next.store_relaxed(nullptr);
    cursor.limit.store_relaxed(0);
}

}  // namespace tare::detail
