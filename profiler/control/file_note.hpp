#pragma once

#include <array>
#include <string>

#include "profiler/formats/native_format.hpp"
#include "profiler/record/block.hpp"

namespace tare::detail {

/// A value of which a recording's file keeps only the latest, so that it takes no more room however
/// often it changes. Two slots take turns, so a kill or a reader always finds one whole. One thread
/// at a time may use it.
class FileNote {
public:
    FileNote(RecordingFile& file, native::ChunkType type) : file_{file}, type_{type} {}

    /// Returns false if the file has no room for it, and so keeps the value before. Throws as
    /// append_chunk() does.
    bool write(std::string_view payload);
    /// For a file that has been restarted, and so has lost them.
    void forget_slots() { slots_ = {}; }
    /// Writes the latest value, if there is one, once more. Returns as write() does.
    bool copy_to_slot();

    /// The sequence number that the next value will have.
    [[nodiscard]] std::uint32_t next_sequence() const { return sequence_ + 1; }
    /// The latest value as a chunk, whether or not it is in a slot. Empty if there is none.
    [[nodiscard]] std::string_view chunk() const { return chunk_; }

private:
    RecordingFile& file_;
    native::ChunkType type_;
    std::uint32_t sequence_ = 0;
    std::string chunk_;
    std::array<Block*, 2> slots_{};
    std::size_t older_ = 0;  ///< The index of the slot to write next.
};

}  // namespace tare::detail
