#pragma once

#include <cstddef>

#include "profiler/model/losses.hpp"

namespace tare::detail {

struct Block;
struct SessionProgress;

/// The file that a recording lives in, as recording threads see it. It is mapped in slots, each of
/// which holds one block. Anything may change a file, so nothing that is read back from a slot is
/// trusted. It is never destroyed.
class RecordingFile {
public:
    /// A slot's size is a power of two. Blocks of events grow to this, unless one event needs more.
    static constexpr std::size_t usual_slot_bytes = std::size_t{32} << 10;

    /// Before each thread's first event, with no lock held. The first call starts tare's threads.
    /// Returns false if the caller is to start no thread, since it may be inside the host's
    /// allocator.
    virtual bool prepare() noexcept = 0;
    /// A block of at least `bytes`, with no label yet. Null if the file has no room.
    virtual Block* take_block(std::size_t bytes) noexcept = 0;
    /// The block's last holder has let go.
    virtual void give_back(Block& block) noexcept = 0;

    /// For events that found no room. The file has the count when this returns.
    virtual void count_dropped(const Losses& losses) noexcept = 0;
    /// Needs the session lock. A reader finds all of it, or all of the one before.
    virtual void note(const SessionProgress& progress) noexcept = 0;

protected:
    ~RecordingFile() = default;
};

}  // namespace tare::detail
