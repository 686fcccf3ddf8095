#include "profiler/formats/chunks.hpp"

#include <zlib.h>

#include <cstring>
#include <stdexcept>

namespace tare::detail::native {
namespace {

std::uint32_t checksum_of(std::string_view chunk) {
    chunk.remove_prefix(sizeof(ChunkHeader::checksum));
    return static_cast<std::uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()));
}

}  // namespace

std::optional<std::string_view> payload_of(std::string_view chunk) {
    ChunkHeader header{};
    chunk.copy(reinterpret_cast<char*>(&header), sizeof(header));
    return chunk.size() == sizeof(header) + header.bytes && checksum_of(chunk) == header.checksum
               ? std::optional{chunk.substr(sizeof(header))}
               : std::nullopt;
}

void append_chunk(std::string& out, ChunkType type, std::uint32_t lane, std::uint32_t sequence,
                  std::string_view payload) {
    if (payload.size() > most_chunk_bytes) {
        throw std::runtime_error{"one event is over the limit of 64 MiB for a .tare file"};
    }
    const ChunkHeader header{0, static_cast<std::uint32_t>(payload.size()), type, lane, sequence};
    const std::size_t start = out.size();
    out.append(reinterpret_cast<const char*>(&header), sizeof(header)).append(payload);
    const std::uint32_t checksum = checksum_of(std::string_view{out}.substr(start));
    std::memcpy(&out[start], &checksum, sizeof(checksum));
}

}  // namespace tare::detail::native
