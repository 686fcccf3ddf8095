#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profiler/formats/packer.hpp"

namespace tare::detail::native {

/// Appends a chunk with its header.
void append_chunk(std::string& out, ChunkType type, std::uint32_t lane, std::uint32_t sequence,
                  std::string_view payload);

/// The payload of a whole chunk, or nothing if it does not match its header's length and checksum.
std::optional<std::string_view> payload_of(std::string_view chunk);

void append_chunk(std::string& out, ChunkType type, std::uint32_t lane, const auto& value) {
    Packer packer;  // NOLINT(misc-const-correctness): the next line fills it
    packer(value);
    append_chunk(out, type, lane, 0, packer.bytes());
}

/// The bytes of an object that a file holds as it is.
std::string_view bytes_of(const auto& object) {
    return {reinterpret_cast<const char*>(&object), sizeof(object)};
}

}  // namespace tare::detail::native
