#include "profiler/control/packing_queue.hpp"

#include <cerrno>
#include <new>
#include <stdexcept>

#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// Few enough that their chunks stay in the cache.
constexpr std::size_t most_batch_bytes = std::size_t{1} << 20;

}  // namespace

bool PackingQueue::append_chunks() {
    // Blocks that were read during a truncation have given chunks of zeros.
    if (has_failed_ || file_.condition() != LiveFile::Condition::sound) {
        return false;
    }
    if (const int error = file_.append(maker_.chunks())) {
        slots_.failure = error;
        return false;
    }
    maker_.clear();
    packed_ranges_ += std::exchange(unwritten_ranges_, 0);
    return true;
}

void PackingQueue::count_lost_ranges(const BlockList& blocks) {
    for (const Block* block = blocks.first(); block != nullptr; block = block->next) {
        lost_ranges_ += slots_.holds(*block) ? 0 : block->likely_ranges;
    }
}

void PackingQueue::free_blocks(BlockList& blocks, Epoch epoch) {
    const std::size_t bytes = blocks.bytes();
    blocks.clear();
    change_if_running(channel_, epoch, [&](Session& session) {
        session.bytes -= bytes;
        channel_.full.store_relaxed(false);
    });
}

void PackingQueue::take_batch(Epoch epoch) {
    // A walk is slower than the packing, and its blocks should soon be free again.
    const std::size_t most_bytes = slow_calls_ ? most_batch_bytes / 4 : most_batch_bytes;
    change_if_running(channel_, epoch, [&](Session& session) {
        while (batch_.bytes() < most_bytes && session.sealed.size() > 0) {
            Block* const oldest = session.sealed.first();
            session.sealed.unlink(oldest);
            batch_.append(oldest);
        }
    });
}

bool PackingQueue::try_to_make_chunks(const std::function<void()>& make) {
    try {
        make();
    } catch (const std::bad_alloc&) {
        has_failed_ = true;
        slots_.failure = ENOMEM;
    } catch (const std::runtime_error&) {  // An entry is too large for a chunk.
        has_failed_ = true;
        slots_.failure = EOVERFLOW;
    }
    return !has_failed_;
}

bool PackingQueue::walk_batch(SlowCallWriter& slow_calls, Epoch epoch,
                              const std::function<native::Progress()>& progress) {
    if (slow_calls.waits_for_room()) {
        if (!slow_calls.retry_checkpoint()) {
            return false;
        }
        free_blocks(walked_, epoch);
    }
    take_batch(epoch);
    count_lost_ranges(batch_);
    const bool has_blocks = batch_.size() > 0;
    if (has_blocks) {
        slow_calls.follow(progress());
    }
    while (Block* const block = batch_.first()) {
        batch_.unlink(block);
        walked_.append(block);
        if (slots_.holds(*block)) {
            slow_calls.add({block, block->events(), block->thread});
        }
    }
    if (slow_calls.is_checkpoint_due(walked_.bytes()) ||
        (channel_.full.load_relaxed() && walked_.size() > 0)) {
        slow_calls.add_records();
        if (append_chunks() && slow_calls.write_checkpoint()) {
            free_blocks(walked_, epoch);
        }
    }
    return has_blocks;
}

bool PackingQueue::write_batch(Epoch epoch, const std::function<native::Progress()>& progress) {
    if (slow_calls_) {
        bool has_more = false;
        return !has_failed_ &&
               try_to_make_chunks([&] { has_more = walk_batch(*slow_calls_, epoch, progress); }) &&
               has_more;
    }
    if (batch_.size() == 0) {
        take_batch(epoch);
        if (batch_.size() == 0) {
            return false;
        }
        try_to_make_chunks([&] {
            maker_.add_context(progress());
            for (Block* block = batch_.first(); block != nullptr; block = block->next) {
                unwritten_ranges_ +=
                    slots_.holds(*block) ? maker_.add({block, block->events(), block->thread}) : 0;
            }
        });
    }
    if (!append_chunks()) {
        return false;
    }
    const bool was_full = batch_.bytes() >= most_batch_bytes;
    count_lost_ranges(batch_);
    free_blocks(batch_, epoch);
    return was_full;
}

bool PackingQueue::walk_rest(SlowCallWriter& slow_calls, const RecordedBlocks& rest,
                             const native::Progress& last) {
    slow_calls.follow(last);
    for (const Piece& piece : rest.pieces) {
        if (slots_.holds(*piece.block)) {
            slow_calls.add(piece);
        }
    }
    slow_calls.add_records();
    if (!append_chunks()) {
        return false;
    }
    slow_calls.write_checkpoint();
    maker_.add_chunk(slow_calls.chunk());
    unwritten_ranges_ = slow_calls.ranges();
    return true;
}

bool PackingQueue::write_rest(const RecordedBlocks& rest,
                              const std::function<native::Progress()>& progress) {
    if (!append_chunks()) {
        return false;
    }
    count_lost_ranges(batch_);
    free_blocks(batch_, off);
    for (const Piece& piece : rest.pieces) {
        // A block that is still open has no count yet.
        lost_ranges_ += slots_.holds(*piece.block)       ? 0
                        : piece.block->likely_ranges > 0 ? piece.block->likely_ranges
                                                         : piece.events.size() / 3;
    }
    const auto append_if_many = [&] {
        constexpr std::size_t most_bytes = std::size_t{256} << 10;
        return maker_.chunks().size() < most_bytes || append_chunks();
    };
    native::Progress last = progress();
    maker_.add_context(last);
    maker_.add_chunk(pauses_.chunk());
    if (slow_calls_) {
        if (!walk_rest(*slow_calls_, rest, last)) {
            return false;
        }
        slow_calls_.reset();
    } else {
        for (const Piece& piece : rest.pieces) {
            unwritten_ranges_ += slots_.holds(*piece.block) ? maker_.add(piece) : 0;
            if (!append_if_many()) {
                return false;
            }
        }
    }
    for (const ThreadCounts& thread : rest.counted_threads) {
        maker_.add(thread);
        if (!append_if_many()) {
            return false;
        }
    }
    last.has_ended = 1;
    maker_.add_context(last);
    const bool is_complete = append_chunks();
    maker_ = ChunkMaker{last.name_encoding, {}};  // Gives its memory back.
    return is_complete;
}

void PackingQueue::start_over(Epoch epoch) {
    count_lost_ranges(batch_);
    free_blocks(batch_, epoch);
    free_blocks(walked_, epoch);
    if (slow_calls_) {
        slow_calls_->start_over();
    }
    lost_ranges_ += std::exchange(packed_ranges_, 0);
    unwritten_ranges_ = 0;
    has_failed_ = false;
    maker_.start_over();
}

}  // namespace tare::detail
