#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/record/call_tree.hpp"

namespace tare::detail {

/// A copy of one node.
struct NodeCounts {
    std::string name;
    /// An index among its thread's nodes: 0 for the root, and -1 if it is flat or is the root.
    std::int64_t parent;
    std::uint64_t calls;
    std::int64_t self_ns;
    double squared_ns;
    std::int64_t off_cpu_ns = 0;
    NameId name_id = 0;  ///< 0 unless the name is interned.
};

/// A copy of one thread's tree.
struct ThreadCounts {
    ThreadIdentity identity;
    std::vector<NodeCounts> nodes;
    std::uint64_t unmatched_ends;
    std::int64_t unsampled_ns = 0;
};

/// How often the sampler has looked at the threads.
struct SampleTally {
    std::uint64_t samples = 0;
    double total_ns = 0;
    double squared_ns = 0;
};

/// The trees of one session. Guarded by the session lock.
class SampledThreads {
public:
    SampledThreads() = default;
    SampledThreads(const SampledThreads&) = delete;
    SampledThreads& operator=(const SampledThreads&) = delete;
    ~SampledThreads();

    /// A tree for the calling thread, with a hold for it. Null on failure. `file` may be null.
    CallTree* take_tree(RecordingFile* file) noexcept;
    /// Its thread has exited.
    void give_back(CallTree& tree) noexcept;
    /// In the child of a fork: empties the list, without releasing the trees.
    void forget() noexcept;

    [[nodiscard]] CallTree* first() const noexcept { return first_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    SampleTally tally;
    // When the latest sample was taken, and when the next is meant to be.
    Ticks last_sample_ns = 0;
    Ticks due_ns = 0;

private:
    CallTree* first_ = nullptr;
    std::size_t size_ = 0;
    CallTree* idle_ = nullptr;
    std::size_t idle_count_ = 0;
};

/// Holds a session's trees, so that they can be copied after the lock is released.
class HeldTrees {
public:
    HeldTrees() = default;
    HeldTrees(const HeldTrees&) = delete;
    HeldTrees& operator=(const HeldTrees&) = delete;
    ~HeldTrees();

    /// Needs the session lock. Returns false if there is no memory.
    bool take(const SampledThreads& threads) noexcept;
    /// By thread number.
    [[nodiscard]] std::vector<ThreadCounts> copy() const;

private:
    struct Held {
        CallTree* tree;
        ThreadIdentity identity;
        std::int64_t unsampled_ns;
    };

    PageArray<Held> room_;
    std::span<Held> held_;
};

}  // namespace tare::detail
