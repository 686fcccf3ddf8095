#include "profiler/record/sampled_threads.hpp"

#include <algorithm>
#include <utility>

namespace tare::detail {

SampledThreads::~SampledThreads() {
    while (first_ != nullptr) {
        std::exchange(first_, first_->next_in_session)->release();
    }
}

CallTree* SampledThreads::take_tree(RecordingFile* file) noexcept {
    // Beyond this many threads that have exited, new ones share their trees, so that memory does
    // not grow with time.
    constexpr std::size_t most_idle = 256;
    CallTree* tree = idle_;
    if (idle_count_ > most_idle) {
        idle_ = tree->next_idle;
        --idle_count_;
        tree->rename({tree->thread.number, {"(several threads)"}});
    } else {
        tree = CallTree::make();
        if (tree == nullptr) {
            return nullptr;
        }
        tree->thread = this_thread_identity();
        tree->next_in_session = std::exchange(first_, tree);
        ++size_;
        if (file != nullptr) {
            tree->copy_to(*file);
        }
    }
    tree->start_again();
    tree->hold();
    return tree;
}

void SampledThreads::give_back(CallTree& tree) noexcept {
    tree.next_idle = std::exchange(idle_, &tree);
    ++idle_count_;
}

void SampledThreads::forget() noexcept {
    first_ = idle_ = nullptr;
    size_ = idle_count_ = 0;
    tally = {};
}

HeldTrees::~HeldTrees() {
    for (const Held& held : held_) {
        held.tree->release();
    }
}

bool HeldTrees::take(const SampledThreads& threads) noexcept {
    room_ = PageArray<Held>{threads.size()};
    if (room_.elements().size() < threads.size()) {
        return false;
    }
    for (CallTree* tree = threads.first(); tree != nullptr; tree = tree->next_in_session) {
        tree->hold();
        held_ = room_.elements().first(held_.size() + 1);
        held_.back() = {tree, tree->thread, tree->unsampled_ns};
    }
    return true;
}

std::vector<ThreadCounts> HeldTrees::copy() const {
    std::vector<ThreadCounts> threads;
    threads.reserve(held_.size());
    for (const auto& [tree, identity, unsampled_ns] : held_) {
        ThreadCounts& thread = threads.emplace_back(
            ThreadCounts{identity, {}, tree->root().calls.load_relaxed(), unsampled_ns});
        for (const SampledNode* node = &tree->root(); node != nullptr; node = node->next_in_list) {
            const auto* const parent = static_cast<const SampledNode*>(node->parent);
            thread.nodes.push_back({std::string{node->text},
                                    parent != nullptr ? std::int64_t{parent->index} : -1,
                                    node->calls.load_relaxed(), node->self_ns, node->squared_ns,
                                    node->off_cpu_ns, node->name});
        }
    }
    std::ranges::sort(threads, {},
                      [](const ThreadCounts& thread) { return thread.identity.number; });
    return threads;
}

}  // namespace tare::detail
