#include "profiler/record/refill.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <optional>

#include <tare/detail/pages.hpp>

#include "profiler/record/flight_recorder.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// Room under the memory limit, and how to fill it.
struct Claim {
    std::size_t bytes;
    RecordingFile* file;
    BlockSource* source;
    bool is_sources_size;
    std::shared_ptr<void> (*make_side_store)();
};

Block* obtain_block(const Claim& claim, const Block* full) noexcept {
    if (claim.file != nullptr) {
        Block* const block = claim.file->take_block(claim.bytes);
        if (block != nullptr) {
            block->thread = this_thread_identity();
        }
        return block;
    }
    const bool follows_own = full != nullptr && full->source == claim.source;
    Block* const block = claim.is_sources_size
                             ? acquire_block(*claim.source, follows_own ? full->bytes : 0)
                             : mapped_block(claim.bytes);
    if (block != nullptr && claim.make_side_store != nullptr) {
        try {
            block->side_store = claim.make_side_store();
        } catch (const std::bad_alloc&) {
            release_block(block);
            return nullptr;
        }
    }
    return block;
}

/// What a thread gets when a whole block no longer fits under the limit.
constexpr std::size_t small_block_bytes = std::size_t{16} * 1024;

/// A thread keeps its block while it is idle. So that many threads cannot use up the limit with
/// empty room, each gets only half as much again as it has filled, once whole blocks for them all
/// would take an eighth of the limit.
std::size_t block_size_for(const Session& session, const Writer& writer) noexcept {
    if (writer.file != nullptr) {
        return std::clamp(std::bit_floor(2 * writer.bytes_taken), page_bytes,
                          RecordingFile::usual_slot_bytes);
    }
    const std::size_t limit = session.setup.memory_limit;
    const bool is_crowded = (session.writer_count - 1) * block_bytes >= limit / 8;
    const std::size_t wanted =
        is_crowded ? std::min(block_bytes, (writer.bytes_taken / 2 / page_bytes + 1) * page_bytes)
                   : block_bytes;
    const std::size_t staying = session.bytes - (writer.keeps_newest ? session.sealed.bytes() : 0);
    return staying + wanted > limit ? std::min(wanted, small_block_bytes) : wanted;
}

std::optional<Claim> claim_room(Writer& writer, std::size_t words) noexcept {
    BlockList discarded;  // Released once the lock has gone.
    const std::lock_guard lock{session_mutex};
    Session* const session = session_of(writer);
    const std::size_t needed = sizeof(Block) + words * sizeof(Word);
    if (session == nullptr || needed > session->setup.memory_limit) {
        return std::nullopt;
    }
    const Setup& setup = session->setup;
    const bool is_in_file = writer.file != nullptr;
    const std::size_t usual_bytes = is_in_file ? RecordingFile::usual_slot_bytes : block_bytes;
    const std::size_t last_resort_bytes = is_in_file ? usual_bytes : small_block_bytes;
    if (setup.keeps_newest && session->bytes + std::max(needed, usual_bytes) > setup.memory_limit) {
        session->seal_block_of(writer, nullptr);  // It may be the only block that can go.
    }
    const std::size_t bytes = std::max(needed, block_size_for(*session, writer));
    while (session->bytes + bytes > setup.memory_limit) {
        if (!setup.keeps_newest) {
            writer.channel->full.store_relaxed(bytes <= last_resort_bytes);
            return std::nullopt;
        }
        if (session->sealed.size() == 0) {
            if (bytes > last_resort_bytes) {
                return std::nullopt;
            }
            break;  // Other threads hold it all, and a flight recorder must not stop.
        }
        discard_oldest_block(*session, discarded);
    }
    session->bytes += bytes;
    return Claim{bytes, setup.file, setup.source, bytes == usual_bytes, setup.make_side_store};
}

/// For a flight recorder that the system gives no more memory: from now on it recycles what it has,
/// less two blocks for its prologues. Returns whether that lowered its limit.
bool lower_memory_limit(Writer& writer) noexcept {
    const std::lock_guard lock{session_mutex};
    Session* const session = session_of(writer);
    if (session == nullptr || session->bytes < block_bytes) {
        return false;
    }
    const std::size_t limit = std::max(session->bytes, 3 * block_bytes) - 2 * block_bytes;
    return limit <
           std::exchange(session->setup.memory_limit, std::min(limit, session->setup.memory_limit));
}

/// Needs the session lock, or it could undo a stop's or a pause's shutting of the hot path.
void open_hot_path(Writer& writer, const Session& session) noexcept {
    if (session.setup.hot_path != HotPath::shut && is_running(*writer.channel, writer.epoch)) {
        const auto end =
            static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(writer.block->memory) +
                                      writer.ready_bytes - reserved_words * sizeof(Word));
        writer.cursor->limit.store_relaxed(session.setup.hot_path == HotPath::own_clock ? end
                                                                                        : -end);
    }
}

/// How much of a block that the writer is about to take is made ready for an event of `words`.
std::size_t first_step(const Writer& writer, Block& block, std::size_t words) noexcept {
    if (block.file != nullptr || !block.source->is_touched_by_steps()) {
        return block.bytes;
    }
    // The header has touched one page. A thread starts with that alone, as it may need no more.
    const std::size_t needed = sizeof(Block) + words * sizeof(Word);
    return writer.bytes_taken == 0 && needed <= page_bytes ? page_bytes
                                                           : touch_steps(block, page_bytes, needed);
}

/// Returns false if the rest of the block is too small, or the recording has stopped.
bool take_step(Writer& writer, std::size_t words) noexcept {
    const std::size_t needed =
        writer.ready_bytes + words * sizeof(Word) - writer.room() * sizeof(Word);
    if (needed > writer.block->bytes) {
        return false;
    }
    if (writer.observer != nullptr) {
        writer.observer->refill_begins();
    }
    const std::size_t ready = writer.ready_bytes;
    writer.ready_bytes = touch_steps(*writer.block, ready, std::max(needed, ready));
    writer.usage.note_own_pages(writer.block->is_fresh ? writer.ready_bytes - ready : 0);
    bool is_running = false;
    if (const std::lock_guard lock{session_mutex}; Session* const session = session_of(writer)) {
        open_hot_path(writer, *session);
        is_running = true;
    }
    if (writer.observer != nullptr) {
        writer.observer->refill_ends(0);
    }
    return is_running;
}

/// Settles the claim with the block that was obtained, if any. Returns the block that is left over.
Block* settle_claim(Writer& writer, const Claim& claim, Block* fresh,
                    std::size_t ready_bytes) noexcept {
    const std::lock_guard lock{session_mutex};
    Session* const session = session_of(writer);
    if (session == nullptr) {
        return fresh;
    }
    session->bytes -= claim.bytes;
    if (fresh == nullptr) {
        if (writer.file != nullptr && !writer.keeps_newest) {
            writer.channel->full.store_relaxed(true);  // Until the file has room again.
        }
        return nullptr;
    }
    session->bytes += fresh->bytes;
    fresh->sequence = writer.blocks_taken++;
    fresh->system_thread = writer.system_thread;
    writer.usage.note_own_pages(fresh->is_fresh ? ready_bytes : 0);
    Block* left_over = nullptr;
    if (writer.block != nullptr && fresh->source != nullptr &&
        fresh->source == writer.block->source && fresh->source->replaces_full_block()) {
        left_over = writer.move_into(fresh);
        session->bytes -= left_over->bytes;
    } else {
        session->seal_block_of(writer, fresh);
        fresh->publish_label();
    }
    writer.bytes_taken += fresh->bytes;
    writer.ready_bytes = ready_bytes;
    open_hot_path(writer, *session);
    return left_over;
}

/// Returns the size of the block that the writer got: 0 if the system had no memory, and nothing if
/// the limit left no room.
std::optional<std::size_t> take_block(Writer& writer, std::size_t words) noexcept {
    const std::optional<Claim> claim = claim_room(writer, words);
    if (!claim) {
        return std::nullopt;
    }
    // Outside the lock: a slow allocation must not hold up other threads, or the stop.
    Block* const fresh = obtain_block(*claim, writer.block);
    const std::size_t ready = fresh != nullptr ? first_step(writer, *fresh, words) : 0;
    Block* const left_over = settle_claim(writer, *claim, fresh, ready);
    const std::size_t bytes = fresh != nullptr && left_over != fresh ? fresh->bytes : 0;
    release_block(left_over);
    return bytes;
}

}  // namespace

bool refill(Writer& writer, std::size_t words) noexcept {
    writer.cursor->limit.store_relaxed(0);
    words += reserved_words;
    const bool is_full = writer.channel->full.load_relaxed();
    const bool has_steps_left = writer.block != nullptr && writer.ready_bytes < writer.block->bytes;
    if (words > words_for(max_name_bytes) + 2 * reserved_words || (is_full && !has_steps_left) ||
        session_mutex.is_held_by_this_thread()) {
        return false;
    }
    if (has_steps_left && take_step(writer, words)) {
        return true;
    }
    if (writer.observer != nullptr) {
        writer.observer->refill_begins();
    }
    skim_block_of(writer);
    std::optional<std::size_t> bytes = take_block(writer, words);
    if (bytes == 0U && writer.keeps_newest && words * sizeof(Word) < block_bytes &&
        lower_memory_limit(writer)) {
        bytes = take_block(writer, words);
    }
    if (writer.observer != nullptr) {
        writer.observer->refill_ends(bytes.value_or(0));
    }
    return bytes > 0U;
}

}  // namespace tare::detail
