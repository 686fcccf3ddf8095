#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include <tare/detail/cursor.hpp>
#include <tare/detail/places.hpp>

#include "profiler/record/page_array.hpp"
#include "profiler/record/place_log.hpp"
#include "profiler/record/thread_identity.hpp"

namespace tare::detail {

struct Writer;

/// A place, with all that the hot path does not need. Any thread may read one that is listed.
struct SampledPlace : Place {
    /// Its position in its tree's list, which is after its parent's.
    std::uint32_t index = 0;
    std::atomic<SampledPlace*> next_in_list{nullptr};
    std::string_view text;
    // Written under the session lock: the time that its samples here stand for, and the sum of
    // their squares. Relaxed: a reader may miss the latest sample.
    std::atomic<std::int64_t> self_ns{0};
    std::atomic<double> squared_ns{0};
    /// Its copy in the recording's file, if it has one. Guarded by the session lock.
    PlaceEntry* entry = nullptr;
    /// The copy of its calls while no file has one.
    Atomic<std::uint64_t> spare_count;

    SampledPlace() noexcept { copy_of_calls.store_relaxed(&spare_count); }
};

/// What sampling mode keeps for one thread: a place for each path of names that it has taken. Its
/// memory comes from the kernel, and follows the paths and not the calls.
///
/// Recursion can make paths without end. So once they have most of the memory limit, a range with a
/// new path is counted at a *flat* place, which has its name but no parent.
class CallTree : public PlaceCursor {
public:
    /// Null on failure. The caller has one hold on it.
    static CallTree* make() noexcept;
    void hold() noexcept { ++holders_; }
    void release() noexcept;

    /// The cold path, on the thread of `writer`.
    void begin_range(const Writer& writer, const BackEndEvent& event) noexcept;
    void end_range() noexcept;
    /// Leaves every open range, so that another thread can take the tree over.
    void return_to_root() noexcept;

    /// The head of its list. It stands for no range, and its calls are the unmatched ends.
    [[nodiscard]] const SampledPlace& root() const noexcept { return root_; }

    // These need the session lock.
    /// Copies the tree into `file`, and keeps that copy up to date in place of any earlier one.
    void copy_to(RecordingFile& file) noexcept;
    void rename(const ThreadIdentity& identity) noexcept;
    /// Adds a sample that stands for so long.
    void charge(SampledPlace& place, std::int64_t length_ns) const noexcept;
    void add_unsampled(std::int64_t length_ns) noexcept;

    // Guarded by the session lock.
    ThreadIdentity thread;
    CallTree* next_in_session = nullptr;
    CallTree* next_idle = nullptr;
    Ticks joined_ns = 0;                   ///< When its present thread took it.
    SampledPlace* last_sampled = nullptr;  ///< Of its present thread.
    std::int64_t unsampled_ns = 0;         ///< Time for which no sample can speak.

private:
    friend PlaceCursor;

    CallTree() noexcept;

    /// The slot of `table_` that has the place, or the empty one where it belongs.
    SampledPlace*& slot_for(const Place* parent, NameId name, std::string_view text) noexcept;
    /// With no `parent`, a flat one. Null if it is new and there is no room.
    SampledPlace* place_for(const Writer& writer, Place* parent,
                            const BackEndEvent& event) noexcept;
    [[gnu::cold]] SampledPlace* add_place(const Writer& writer, Place* parent,
                                          const BackEndEvent& event) noexcept;
    bool make_room(const Writer& writer, bool is_flat, std::size_t bytes) noexcept;
    void add_to_list(SampledPlace& place) noexcept;
    /// Needs the session lock. Returns false if the file has no room.
    bool copy_place(RecordingFile& file, SampledPlace& place) noexcept;

    /// The start of each mapping after the tree's own.
    struct Mapping {
        Mapping* earlier;
        std::size_t bytes;
    };

    std::atomic<int> holders_{1};
    SampledPlace root_;
    /// The flat place of names for which there is no room at all.
    SampledPlace lost_;
    /// Fills `recent`, and matches no range.
    Place nowhere_;
    SampledPlace* last_in_list_ = &root_;
    /// A hash table with linear probing.
    PageArray<SampledPlace*> table_;
    Mapping* mappings_ = nullptr;
    Memory unused_;
    bool may_add_paths_ = true;
    bool may_add_names_ = true;
    /// Where the open ranges at flat places return to. Deeper ones are counted, but their time
    /// stays with the deepest of these.
    std::array<Place*, 128> returns_{};
    std::size_t flat_depth_ = 0;
    PlaceLog log_;
    /// The file has had room for every place so far. None may follow one that it lacks.
    bool is_copied_ = false;
};

}  // namespace tare::detail
