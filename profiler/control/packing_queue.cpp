#include "profiler/control/packing_queue.hpp"

#include <cerrno>
#include <new>
#include <stdexcept>

#include "profiler/record/session.hpp"

namespace tare::detail {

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

void PackingQueue::free_batch(Epoch epoch) {
    for (const Block* block = batch_.first(); block != nullptr; block = block->next) {
        lost_ranges_ += slots_.holds(*block) ? 0 : block->likely_ranges;
    }
    const std::size_t bytes = batch_.bytes();
    batch_.clear();
    change_if_running(channel_, epoch, [&](Session& session) {
        session.bytes -= bytes;
        channel_.full.store_relaxed(false);
    });
}

bool PackingQueue::write_batch(Epoch epoch, const std::function<native::Progress()>& progress) {
    // Few enough that their chunks stay in the cache.
    constexpr std::size_t most_bytes = std::size_t{1} << 20;
    if (batch_.size() == 0) {
        change_if_running(channel_, epoch, [&](Session& session) {
            while (batch_.bytes() < most_bytes && session.sealed.size() > 0) {
                Block* const oldest = session.sealed.first();
                session.sealed.unlink(oldest);
                batch_.append(oldest);
            }
        });
        if (batch_.size() == 0) {
            return false;
        }
        try {
            maker_.add_context(progress());
            for (Block* block = batch_.first(); block != nullptr; block = block->next) {
                unwritten_ranges_ +=
                    slots_.holds(*block) ? maker_.add({block, block->events(), block->thread}) : 0;
            }
        } catch (const std::bad_alloc&) {
            has_failed_ = true;
            slots_.failure = ENOMEM;
        } catch (const std::runtime_error&) {  // An entry is too large for a chunk.
            has_failed_ = true;
            slots_.failure = EOVERFLOW;
        }
    }
    if (!append_chunks()) {
        return false;
    }
    const bool was_full = batch_.bytes() >= most_bytes;
    free_batch(epoch);
    return was_full;
}

bool PackingQueue::write_rest(const RecordedBlocks& rest,
                              const std::function<native::Progress()>& progress) {
    if (!append_chunks()) {
        return false;
    }
    free_batch(off);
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
    for (const Piece& piece : rest.pieces) {
        unwritten_ranges_ += slots_.holds(*piece.block) ? maker_.add(piece) : 0;
        if (!append_if_many()) {
            return false;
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
    free_batch(epoch);
    lost_ranges_ += std::exchange(packed_ranges_, 0);
    unwritten_ranges_ = 0;
    has_failed_ = false;
    maker_.start_over();
}

}  // namespace tare::detail
