#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "profiler/decode/native/live_layout.hpp"

/// A lossless compression of one block's words, which formats/native.md specifies. It guesses each
/// range's name from the events before it, and stores only the ticks between events. It interprets
/// nothing, so any words can be packed, and all that a trace means is left to its reader.
namespace tare::detail::native {

class BlockPacker {
public:
    explicit BlockPacker(NameEncoding encoding) : encoding_{encoding} {}

    struct Packed {
        std::string_view bytes;  ///< They last until the next call.
        std::uint32_t ranges;    ///< That begin in the block. Asynchronous spans too.
    };

    /// The words may change meanwhile, as those in a file can.
    Packed pack(std::span<const Word> words);

private:
    NameEncoding encoding_;
    std::unique_ptr<char[]> room_;  // NOLINT(modernize-avoid-c-arrays): a vector would fill it.
    std::size_t room_bytes_ = 0;
};

/// Replaces the contents of `words`. Throws Damage.
void unpack_block(std::string_view bytes, std::vector<Word>& words);

}  // namespace tare::detail::native
