#include "profiler/record/session.hpp"

#include <unistd.h>

#include <algorithm>
#include <new>
#include <stdexcept>
#include <utility>

#include <tare/detail/posix_clock.hpp>

#include "profiler/record/back_end.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/record/nesting.hpp"
#include "profiler/record/rank.hpp"

namespace tare::detail {

constinit OnOwnPages<OwnedMutex> session_mutex_pages;

namespace {

/// Returns false if there is no memory for it.
bool collect(Session& session, RecordedBlocks& taken) noexcept {
    const std::size_t most =
        session.prologues.size() + session.sealed.size() + session.writer_count;
    taken.room_for_pieces = PageArray<Piece>{most};
    const std::span<Piece> room = taken.room_for_pieces.elements();
    if (room.size() < most) {
        return false;
    }
    const auto hold = [&](Block* block, const Word* end) {
        ++block->holders;
        taken.pieces = room.first(taken.pieces.size() + 1);
        taken.pieces.back() = {block, {block->begin(), end}, block->thread};
    };
    for (const BlockList* list : {&session.prologues, &session.sealed}) {
        for (Block* block = list->first(); block != nullptr; block = block->next) {
            hold(block, block->begin() + block->used_words);
        }
    }
    for (const Writer* writer = session.writers; writer != nullptr;
         writer = writer->next_in_session) {
        if (writer->block != nullptr) {
            hold(writer->block, writer->cursor->next.load_acquire());
        }
    }
    taken.setup = session.setup;
    session.steady_clock.follow(take_anchor(session.setup.clock));
    taken.progress = session.progress();
    taken.timeline = {session.start, taken.progress.now};
    return true;
}

/// The caller destroys the session once it has let go of the lock.
std::unique_ptr<Session> end_session(Channel& channel) noexcept {
    channel.epoch.store_release(off);
    channel.session_id.store_relaxed(off);
    std::unique_ptr<Session> session{std::exchange(channel.session, nullptr)};
    while (Writer* const writer = session->writers) {
        session->remove(*writer);
        // Any other thread may be half-way through an event, and so keeps its block for now.
        if (writer->block != nullptr && writer->block->thread.number == this_thread_number()) {
            session->seal_block_of(*writer, nullptr);
        }
    }
    return session;
}

std::shared_ptr<const RecordedBlocks> take_blocks(Channel& channel, Epoch epoch, bool stops,
                                                  bool waits_for_devices) {
    auto taken = std::make_shared<RecordedBlocks>();
    taken->process = static_cast<std::uint32_t>(getpid());
    taken->rank = known_rank();
    std::unique_ptr<Session> ended;
    HeldTrees trees;
    bool is_collected = false;
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        settle_stalled_sampler(*channel.session);
        is_collected = trees.take(channel.session->sampled) && collect(*channel.session, *taken);
        ended = is_collected && stops ? end_session(channel) : nullptr;
    } else {
        return nullptr;
    }
    if (!is_collected) {
        throw std::bad_alloc{};
    }
    taken->latest_call_site = taken->setup.has_call_sites ? latest_call_site() : nullptr;
    taken->counted_threads = trees.copy();
    // Outside the lock, as it may wait. The blocks do not keep the timer, nor so its events.
    if (const auto timer = std::exchange(taken->setup.device_timer, nullptr)) {
        taken->layer = timer->results(waits_for_devices);
    }
    return taken;
}

/// Needs the session lock.
Epoch next_epoch() noexcept {
    static constinit Epoch latest = off;
    return latest = latest + 1 != off ? latest + 1 : off + 1;
}

/// `earlier` and the session's start give the clock's rate.
Ticks usage_period_of(const Session& session, Anchor earlier) noexcept {
    if (!session.setup.reads_usage) {
        return 0;
    }
    const double ns_per_tick =
        session.setup.clock.counts_nanoseconds ? 1 : Timeline{earlier, session.start}.ns_per_tick();
    return static_cast<Ticks>(std::clamp<double>(usage_period_ns / ns_per_tick, 1, max_value));
}

void shut_hot_path(const Writer& writer) noexcept {
    writer.cursor->limit.store_relaxed(0);
    if (writer.tree != nullptr) {
        // A sampled thread never moves this itself. If it misses the change, it counts one more
        // range in a tree that it still holds.
        writer.cursor->next.store_relaxed(nullptr);
    }
}

Epoch open_session(Channel& channel, const Setup& setup) {
    auto session = std::make_unique<Session>();
    session->setup = setup;
    session->needs_sampler = setup.samples && setup.file != nullptr;
    const Anchor earlier = take_anchor(setup.clock);
    // Long enough to know a counter's rate to a thousandth.
    constexpr Ticks wait_ns = 20'000;
    while (!setup.clock.counts_nanoseconds &&
           read_posix_clock(CLOCK_MONOTONIC) - earlier.nanoseconds < wait_ns) {
    }
    if (const std::lock_guard lock{session_mutex}; channel.session == nullptr) {
        session->start = take_anchor(setup.clock);
        session->steady_clock = {earlier, session->start};
        session->start_unix_ns = read_posix_clock(CLOCK_REALTIME);
        const Ticks period = session->usage_period = usage_period_of(*session, earlier);
        const Epoch id = next_epoch();
        channel.session = session.release();
        channel.session_id.store_relaxed(id);
        channel.first_joining.store_relaxed(next_joining());
        channel.full.store_relaxed(false);
        channel.own_clock_mask.store_relaxed(
            setup.hot_path == HotPath::own_clock ? ~std::uint64_t{0} : 0);
        channel.end_of_values.store_relaxed(period > 0 ? static_cast<Word>(period) : max_value + 1);
        channel.epoch.store_release(setup.file != nullptr ? next_epoch() : id);
        return id;
    }
    throw std::logic_error{
        "tare: a recording is already running. Stop it before starting another."};
}

}  // namespace

SessionProgress Session::progress() const noexcept {
    const Anchor now =
        setup.keeps_one_rate ? steady_clock.latest_at_settled_rate() : steady_clock.latest();
    SessionProgress progress{start,  now,           start_unix_ns, stray_ends,
                             losses, sampled.tally, discards};
    for (const Writer* writer = setup.file == nullptr ? writers : nullptr; writer != nullptr;
         writer = writer->next_in_session) {
        progress.losses += writer->losses();
    }
    return progress;
}

void Session::add(Writer& writer) noexcept {
    ++writer_count;
    writer.previous_in_session = nullptr;
    writer.next_in_session = std::exchange(writers, &writer);
    if (writer.next_in_session != nullptr) {
        writer.next_in_session->previous_in_session = &writer;
    }
}

void Session::remove(Writer& writer) noexcept {
    --writer_count;
    Writer* const previous = writer.previous_in_session;
    (previous != nullptr ? previous->next_in_session : writers) = writer.next_in_session;
    if (writer.next_in_session != nullptr) {
        writer.next_in_session->previous_in_session = previous;
    }
    shut_hot_path(writer);
    losses += writer.losses();
}

void Session::seal_block_of(Writer& writer, Block* successor) noexcept {
    const Word* const end = writer.written_end();
    if (Block* const full = writer.switch_to(successor)) {
        sealed.seal(full, end);
    }
}

Epoch start_session(Channel& channel, const Setup& setup) {
    const Epoch epoch = open_session(channel, setup);
    try {
        if (setup.samples && setup.file == nullptr) {
            start_sampler(channel, epoch);
        }
    } catch (...) {
        discard_session(channel, epoch);
        throw;
    }
    return epoch;
}

std::shared_ptr<const RecordedBlocks> snapshot_session(Channel& channel, Epoch epoch,
                                                       bool wait_for_devices) {
    return take_blocks(channel, epoch, false, wait_for_devices);
}

std::shared_ptr<const RecordedBlocks> stop_session(Channel& channel, Epoch epoch) {
    return take_blocks(channel, epoch, true, true);
}

void pause_session(Channel& channel) noexcept {
    channel.epoch.store_release(off);
    for (const Writer* writer = channel.session->writers; writer != nullptr;
         writer = writer->next_in_session) {
        shut_hot_path(*writer);
    }
}

void resume_session(Channel& channel) noexcept {
    channel.first_joining.store_relaxed(next_joining());
    channel.epoch.store_release(next_epoch());
    resume_sampler(*channel.session);
}

void discard_session(Channel& channel, Epoch epoch) noexcept {
    std::unique_ptr<Session> ended;
    change_if_running(channel, epoch,
                      [&](const Session& /*session*/) { ended = end_session(channel); });
}

void count_stray_end(Channel& channel, Epoch epoch) noexcept {
    change_if_running(channel, epoch, [](Session& session) { ++session.stray_ends; });
}

void count_end_out_of_order(Channel& channel, Epoch epoch) noexcept {
    change_if_running(channel, epoch, [](Session& session) { ++session.losses.ends_out_of_order; });
}

void count_lost_event(Channel& channel, Epoch epoch, Kind kind) noexcept {
    change_if_running(channel, epoch,
                      [kind](Session& session) { session.losses += losses_of(kind); });
}

void empty_session(Channel& channel, Cursor& own) noexcept {
    own.limit.store_relaxed(0);
    if (own.writer != nullptr) {
        own.writer->epoch = writer_of(own).session_id = off;
        writer_of(own).switch_to(nullptr);  // It may lie in the parent's file.
    }
    if (Session* const session = channel.session) {
        // The parent's blocks are left as they are: to release them would copy their pages.
        session->writers = nullptr;
        session->writer_count = 0;
        session->sealed.forget();
        session->prologues.forget();
        session->bytes = 0;
        session->losses = {};
        session->stray_ends = 0;
        session->discards = 0;
        session->sampled.forget();
        session->needs_sampler = session->setup.samples;
        new (&session->sampler) std::unique_ptr<CallTreeSampler>;  // Its thread is the parent's.
        // A child cannot use its parent's CUDA context, even to free what is in it.
        new (&session->setup.device_timer) std::shared_ptr<DeviceTimer>;
        channel.full.store_relaxed(false);
    }
}

}  // namespace tare::detail
