#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profiler/decode/native/stored_names.hpp"

namespace tare::detail::native {

/// A packed block of a file.
struct StoredBlock {
    std::uint32_t sequence = 0;
    bool is_prologue = false;
    bool is_sealed = true;
    /// If so, its events have been checked, and `place` is an index into the recording's copies.
    /// Otherwise it is the offset of a chunk.
    bool is_copy = false;
    std::uint64_t place = 0;
};

struct StoredThread {
    std::vector<StoredBlock> blocks;
    /// The entries of its call tree, as each slot or chunk has them.
    std::vector<std::string> nodes;
    /// As its latest slot has it, if it has any.
    std::optional<std::string> name;
    std::uint32_t system_thread = 0;  ///< Likewise.

    /// Puts the blocks in order, and keeps those that follow each other without a gap. They must
    /// begin with `first_sequence`, if that is given. Returns false if later ones had to go.
    bool keep_unbroken_run(std::optional<std::uint32_t> first_sequence, bool keeps_newest);
    /// Up to the first entry that is missing.
    [[nodiscard]] ThreadCounts counts(const StoredNames& names, std::uint32_t version) const;
};

/// A payload of which a recording keeps only its latest.
struct StoredNote {
    std::uint32_t sequence = 0;
    std::string payload;
};

/// What a running program wrote to a file, in slots and in chunks, as opposed to what was saved
/// from a decoded trace.
struct StoredRecording {
    /// Absent if the file holds no such thing, or has lost it.
    std::optional<Progress> progress;
    StoredNames names;
    std::map<std::uint32_t, StoredThread> threads;  ///< By number.
    /// The blocks that were still in slots, which a running program may use again at any time.
    std::vector<std::string> copies;
    std::map<ChunkType, StoredNote> notes;
    Ticks last_copied_tick = 0;
    /// Some slot's events ended in a way that no kill explains.
    bool has_damage = false;
    std::optional<double> range_cost_ns;  ///< Only version 1 has it.

    /// Keeps it, unless a later one of its type is known.
    void add_note(const ChunkHeader& header, std::string_view payload);
    /// One that has not ended lasts until `end_ns`.
    [[nodiscard]] Pauses pauses(const Timeline& timeline, std::int64_t end_ns) const;
};

/// `switches` are the ticks at which the recording paused, resumed, paused again and so on.
Pauses pauses_at(std::span<const Ticks> switches, const Timeline& timeline, std::int64_t end_ns);

}  // namespace tare::detail::native
