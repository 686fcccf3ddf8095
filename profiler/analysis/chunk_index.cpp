#include "profiler/analysis/chunk_index.hpp"

#include <zlib.h>

#include <cmath>
#include <utility>

#include "profiler/analysis/lane_decoder.hpp"

namespace tare::detail::native {

ChunkIndex::ChunkIndex(const InputFile& file, const FileHeader& header)
    : version{header.version}, file_{file}, extents_{header.extents} {
    const std::uint64_t size = file.size();
    bool is_cut_off = false;
    for (Extent& extent : extents_) {
        const std::uint64_t there = size - std::min(size, extent.offset);
        // What follows a missing part cannot be placed.
        const std::uint64_t kept = is_cut_off ? 0 : std::min(extent.bytes, there);
        is_cut_off = is_cut_off || (extent.bytes > there && extent.bytes != to_the_end);
        extent.bytes = kept;
    }
    try {
        for (std::string buffer; bytes < extents_[0].bytes + extents_[1].bytes;) {
            const ChunkHeader chunk = header_at(bytes);
            add(chunk, buffer);
            bytes += sizeof(chunk) + chunk.bytes;
        }
        has_every_chunk = !is_cut_off;
    } catch (const Damage&) {
        has_every_chunk = false;
    }
}

bool ChunkIndex::read(std::uint64_t offset, std::span<std::byte> out) const {
    for (const Extent& extent : extents_) {
        const std::size_t here =
            std::min<std::uint64_t>(out.size(), extent.bytes - std::min(extent.bytes, offset));
        if (!file_.read(extent.offset + offset, out.first(here))) {
            return false;
        }
        out = out.subspan(here);
        offset -= std::min(extent.bytes, offset);
    }
    return out.empty();
}

ChunkHeader ChunkIndex::header_at(std::uint64_t offset) const {
    ChunkHeader header{};
    const bool is_sound =
        read(offset, std::as_writable_bytes(std::span{&header, 1})) &&
        header.bytes <= most_chunk_bytes &&
        offset + sizeof(header) + header.bytes <= extents_[0].bytes + extents_[1].bytes &&
        (header.checksum != 0 || header.bytes != 0);
    return is_sound ? header : throw Damage{};
}

std::string_view ChunkIndex::read_chunk(std::uint64_t offset, std::string& buffer) const {
    const ChunkHeader header = header_at(offset);
    buffer.resize(sizeof(header) + header.bytes);
    const std::string_view checked = std::string_view{buffer}.substr(sizeof(header.checksum));
    if (!read(offset, std::as_writable_bytes(std::span{buffer})) ||
        crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size()) !=
            header.checksum) {
        throw Damage{};
    }
    return std::string_view{buffer}.substr(sizeof(header));
}

void ChunkIndex::add(const ChunkHeader& header, std::string& buffer) {
    if (header.type == ChunkType::events) {
        // Its payload is checked when it is read.
        lanes[header.lane].chunks.push_back(bytes);
        lanes[header.lane].blocks = header.blocks;
        return;
    }
    Unpacker in{read_chunk(bytes, buffer), version};
    if (header.type > ChunkType::last_facts) {
        return;  // Its checksum holds, so it is a later tare's, and no damage.
    }
    if (header.type == ChunkType::thread) {
        lanes[header.lane].thread = in.take<ThreadInfo>();
        return;
    }
    auto found = in.take<TraceFacts>();
    const double cost = found.range_cost_ns.value_or(0);
    if (found.duration_ns < 0 || found.duration_ns > latest_time_ns || found.cut_from_ns < 0 ||
        !std::isfinite(cost) || cost < 0 || !found.calibration.value_or(Calibration{}).is_sound()) {
        throw Damage{};
    }
    for (const std::string& warning : std::exchange(found.warnings, {})) {
        found.inherit_warning(warning);
    }
    facts = std::move(found);
    has_last_facts = header.type == ChunkType::last_facts;
}

}  // namespace tare::detail::native
