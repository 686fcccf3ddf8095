#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include <tare/detail/call_tree_cursor.hpp>
#include <tare/detail/cursor.hpp>

#include "profiler/record/call_tree_log.hpp"
#include "profiler/record/off_cpu_watch.hpp"
#include "profiler/record/page_array.hpp"
#include "profiler/record/thread_identity.hpp"

namespace tare::detail {

struct HookCosts;
struct Writer;

/// A node, with all that the hot path does not need. Any thread may read one that is listed.
struct SampledNode : CallTreeNode {
    /// Its position in its tree's list, which is after its parent's.
    std::uint32_t index = 0;
    std::atomic<SampledNode*> next_in_list{nullptr};
    std::string_view text;
    // Written under the session lock: the time that its samples here stand for, and the sum of
    // their squares. Relaxed: a reader may miss the latest sample.
    std::atomic<std::int64_t> self_ns{0};
    std::atomic<double> squared_ns{0};
    std::atomic<std::int64_t> off_cpu_ns{0};  ///< Likewise, the thread's waits here.
    /// Its copy in the recording's file, if it has one. Guarded by the session lock.
    NodeEntry* entry = nullptr;
    /// The copy of its calls while no file has one.
    Atomic<std::uint64_t> spare_count;

    SampledNode() noexcept { copy_of_calls.store_relaxed(&spare_count); }
};

/// What sampling mode keeps for one thread: a node for each path of names that it has taken. Its
/// memory comes from the kernel, and grows with the paths, not the calls.
///
/// Recursion can make paths without end. So once they have most of the memory limit, a range with a
/// new path is counted at a *flat* node, which has its name but no parent.
class CallTree : public CallTreeCursor {
public:
    /// Null on failure. The caller has one hold on it.
    static CallTree* make() noexcept;
    void hold() noexcept { ++holders_; }
    void release() noexcept;

    /// The cold path, on the thread of `writer`.
    void begin_range(const Writer& writer, const BackEndEvent& event) noexcept;
    void end_range() noexcept;
    /// Adds a calibration to the flat node of its hook's empty name. That node's calls count them,
    /// and its self time and its time off the CPU are the sums of the inside and outside ticks.
    void add_hook_costs(const Writer& writer, const HookCosts& costs) noexcept;
    /// Leaves every open range, so that another thread can take the tree over.
    void return_to_root() noexcept;

    /// The head of its list. It stands for no range, and its calls are the unmatched ends.
    [[nodiscard]] const SampledNode& root() const noexcept { return root_; }

    // These need the session lock.
    /// Copies the tree into `file`, and keeps that copy up to date in place of any earlier one.
    void copy_to(RecordingFile& file) noexcept;
    void rename(const ThreadIdentity& identity) noexcept;
    /// Adds a sample that represents `length_ns`.
    void charge(SampledNode& node, std::int64_t length_ns) const noexcept;
    void charge_off_cpu(SampledNode& node, std::int64_t length_ns) const noexcept;
    /// On the thread that takes the tree, or comes back to it after a pause.
    void start_again() noexcept;
    void add_unsampled(std::int64_t length_ns) noexcept;

    // Guarded by the session lock.
    ThreadIdentity thread;
    CallTree* next_in_session = nullptr;
    CallTree* next_idle = nullptr;
    Ticks joined_ns = 0;                  ///< When its present thread took it.
    SampledNode* last_sampled = nullptr;  ///< Of its present thread.
    OffCpuWatch off_cpu;                  ///< Of its present thread.
    std::int64_t unsampled_ns = 0;        ///< Time that no sample covers.

private:
    friend CallTreeCursor;

    CallTree() noexcept;

    /// The slot of `table_` that has the node, or the empty one where it belongs.
    SampledNode*& slot_for(const CallTreeNode* parent, NameId name, std::string_view text) noexcept;
    /// With no `parent`, a flat one. Null if it is new and there is no room.
    SampledNode* node_for(const Writer& writer, CallTreeNode* parent,
                          const BackEndEvent& event) noexcept;
    [[gnu::cold]] SampledNode* add_node(const Writer& writer, CallTreeNode* parent,
                                        const BackEndEvent& event) noexcept;
    bool make_room(const Writer& writer, bool is_flat, std::size_t bytes) noexcept;
    void add_to_list(SampledNode& node) noexcept;
    /// Needs the session lock. Returns false if the file has no room.
    bool copy_node(RecordingFile& file, SampledNode& node) noexcept;

    /// The start of each mapping after the tree's own.
    struct Mapping {
        Mapping* earlier;
        std::size_t bytes;
    };

    std::atomic<int> holders_{1};
    SampledNode root_;
    /// The flat node of names for which there is no room at all.
    SampledNode lost_;
    /// Fills `recent`, and matches no range.
    CallTreeNode nowhere_;
    SampledNode* last_in_list_ = &root_;
    /// A hash table with linear probing.
    PageArray<SampledNode*> table_;
    Mapping* mappings_ = nullptr;
    Memory unused_;
    bool may_add_paths_ = true;
    bool may_add_names_ = true;
    /// Where the open ranges at flat nodes return to. Deeper ones are counted, but their time
    /// stays with the deepest of these.
    std::array<CallTreeNode*, 128> returns_{};
    std::size_t flat_depth_ = 0;
    CallTreeLog log_;
    /// Whether every node so far fitted in the file. Copying stops at the first that does not.
    bool is_copied_ = false;
};

}  // namespace tare::detail
