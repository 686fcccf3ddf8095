#pragma once

#include <map>
#include <vector>

#include "profiler/analysis/input_file.hpp"
#include "profiler/decode/live_layout.hpp"

namespace tare::detail::native {

/// A copy of a block from a slot.
struct SlotBlock {
    BlockLabel label;
    std::vector<Word> events;
};

/// What a file holds beyond its chunks, while its program runs or once that was killed.
struct Slots {
    LiveHeader header;
    /// By thread, in order. The events are whole, and their names are interned in this process.
    std::map<std::uint32_t, std::vector<SlotBlock>> blocks;
    std::vector<NameUse> call_sites;
    Ticks last_tick = 0;
    /// Some block's events ended in a way that no kill explains.
    bool has_damage = false;

    /// Keeps only the blocks that follow, without a gap, the `packed` that the thread has in
    /// chunks. Returns false if later ones had to go.
    bool keep_from(std::uint32_t thread, std::uint32_t packed);
};

/// Call it before reading the length of the chunks: a block that is freed meanwhile is among those
/// by then. Throws Damage.
Slots read_slots(const InputFile& file);

}  // namespace tare::detail::native
