#pragma once

#include <map>
#include <string>
#include <vector>

#include "profiler/decode/native/stored_walk.hpp"
#include "profiler/model/slow_call_keeper.hpp"

namespace tare::detail::native {

/// Walks the blocks of a recording that keeps only its slow calls. The recording program does that
/// with all blocks but the latest, and saves a *checkpoint* of this walk in their place. A reader
/// restores the checkpoint, and goes on with the blocks that are left.
class SlowCallWalk {
public:
    /// The next visitor gets the slow calls. The other arguments are as StoredWalk takes them.
    SlowCallWalk(const SlowRule& rule, TraceVisitor& next, const StoredRecording& recording,
                 SharedNames& texts, std::function<std::string_view(std::uint64_t)> read_chunk);

    /// The sequence number of each thread's first block that has not been walked, by the thread's
    /// number. It is all ones for a thread that has exited.
    using NextBlocks = std::map<std::uint32_t, std::uint32_t>;

    struct Outline {
        NextBlocks next_blocks;
        std::vector<ThreadInfo> threads;  ///< Those that it mentions. Some may come twice.
    };
    /// What a reader must know of a checkpoint before it visits. Throws Damage.
    static Outline outline_of(std::string_view checkpoint);

    [[nodiscard]] std::string save(const NextBlocks& next_blocks);
    /// Before any walker is asked for. Its threads become those of `process`. Throws Damage.
    void restore(std::string_view checkpoint, std::uint32_t process);
    /// Lets the asynchronous spans that were open at the checkpoint end. The next visitor must know
    /// of their threads by now.
    void reopen_async_spans();

    /// Tells the next visitor of the thread, and returns its walker.
    Walker& switch_to(const std::shared_ptr<const ThreadInfo>& thread);
    /// How many open ranges of the present thread the next visitor has been told of.
    [[nodiscard]] std::size_t ranges_passed_on() const;
    /// The next visitor has lost those, and gets no more of their call.
    void forget_kept_calls();
    /// Ends what the thread has open, at `end_ns` or else where its events end.
    void finish_thread(std::uint32_t number, std::int64_t end_ns = 0);
    /// Beyond `most` threads that have finished, their totals are added up as one thread's.
    void merge_finished_threads(std::size_t most);
    /// The same with what every thread has so far.
    void merge_all_totals();

    [[nodiscard]] StoredWalk& stored() { return stored_; }
    [[nodiscard]] AsyncPairs& async_pairs() { return async_pairs_; }
    [[nodiscard]] SlowCallKeeper& keeper() { return keeper_; }

private:
    /// Adds them to those of the thread `(several threads)`, of the same process.
    void add_to_several(const ThreadInfo& from, const CallTotals& totals);
    /// The ranges that are open once the records have been given to `visitor`.
    std::vector<Span> read_records(std::string_view records, TraceVisitor& visitor);

    SharedNames& texts_;
    SlowCallKeeper keeper_;
    AsyncPairs async_pairs_;
    StoredWalk stored_;
    std::map<std::uint32_t, Walker> walkers_;                             ///< By thread number.
    std::map<std::uint64_t, AsyncPairs::Beginning> restored_beginnings_;  ///< By id.
    SlowCallKeeper::Thread* present_ = nullptr;
};

}  // namespace tare::detail::native
