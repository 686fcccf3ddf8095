#pragma once

#include <functional>
#include <map>
#include <string>

#include "profiler/decode/native/block_packing.hpp"
#include "profiler/formats/lane_encoder.hpp"

namespace tare::detail {

/// Maps a thread's number to a name that overrides its own, if there is one.
using NameOfThread = std::function<std::string(std::uint32_t thread)>;

/// Makes the chunks of a recording's file, from its threads' blocks in any order.
class ChunkMaker {
public:
    /// `name_of_thread` may be empty.
    ChunkMaker(native::NameEncoding encoding, NameOfThread name_of_thread)
        : packer_{encoding}, name_of_thread_{std::move(name_of_thread)} {}

    /// Returns how many ranges begin in it. Nothing of the block is kept.
    std::uint32_t add(const Piece& piece);
    void add(const ThreadCounts& thread);
    /// The names and call sites that are new, and the progress. They go before the blocks that need
    /// them, so that a file can be read up to wherever it is cut.
    void add_context(const native::Progress& progress);

    /// Does nothing if the file has that thread under that name.
    void add_thread(const ThreadInfo& thread);
    /// Takes the encoder's records, which count from that checkpoint on.
    void add_records(native::LaneEncoder& encoder, std::uint32_t lane, std::uint32_t checkpoint) {
        encoder.move_chunk_to(chunks_, lane, checkpoint);
    }
    void add_chunk(std::string_view chunk) { chunks_ += chunk; }

    [[nodiscard]] ThreadInfo info_of(const ThreadIdentity& thread,
                                     std::uint32_t system_thread) const;

    /// All that has been added since clear().
    [[nodiscard]] std::string_view chunks() const { return chunks_; }
    void clear() { chunks_.clear(); }
    /// For a file that has lost all chunks so far.
    void start_over();

private:
    /// Room for one more entry in a chunk of that type.
    Word* room_for_entry(std::size_t words, native::ChunkType type, std::uint32_t lane);
    void add_entries(native::ChunkType type, std::uint32_t lane);

    native::BlockPacker packer_;
    NameOfThread name_of_thread_;
    std::string chunks_;
    std::vector<Word> entries_;
    // What the file has been given.
    std::map<std::uint32_t, std::string> thread_names_;  ///< Of those that have not exited.
    NameId names_ = 0;
    const CallSite* latest_site_ = nullptr;
};

}  // namespace tare::detail
