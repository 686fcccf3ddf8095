#include "profiler/decode/native/chunk_index.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "profiler/decode/native/lane_decoder.hpp"
#include "profiler/formats/chunks.hpp"

namespace tare::detail::native {

Progress later_of(const Progress& known, const Progress& found) {
    Progress later = found.now.nanoseconds > known.now.nanoseconds ? found : known;
    for (const auto count : {&Losses::ranges, &Losses::marks, &Losses::inputs}) {
        later.losses.*count = std::max(known.losses.*count, found.losses.*count);
    }
    return later;
}

ChunkIndex::ChunkIndex(const InputFile& file, const LongFileHeader& header,
                       StoredRecording& recording)
    : version{header.version}, file_{file} {
    const std::uint64_t size = file.size();
    bool is_cut_off = false;
    // What follows a missing part cannot be placed.
    for (const Extent& extent : std::span{header.extents}.first(version < 3 ? 2 : most_extents)) {
        if (extent.offset == 0 || is_cut_off) {
            break;
        }
        const std::uint64_t there =
            std::min(size - std::min(size, extent.offset), size - all_bytes_);
        is_cut_off = extent.bytes > there && extent.bytes != to_the_end;
        all_bytes_ +=
            extents_.emplace_back(Extent{extent.offset, std::min(extent.bytes, there)}).bytes;
    }
    try {
        for (std::string buffer; bytes < all_bytes_;) {
            const ChunkHeader chunk = header_at(bytes);
            add(chunk, buffer, recording);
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
    const bool is_sound = read(offset, std::as_writable_bytes(std::span{&header, 1})) &&
                          header.bytes <= most_chunk_bytes &&
                          offset + sizeof(header) + header.bytes <= all_bytes_ &&
                          (header.checksum != 0 || header.bytes != 0);
    return is_sound ? header : throw Damage{};
}

std::string_view ChunkIndex::read_chunk(std::uint64_t offset, std::string& buffer) const {
    const ChunkHeader header = header_at(offset);
    buffer.resize(sizeof(header) + header.bytes);
    const std::optional<std::string_view> payload =
        read(offset, std::as_writable_bytes(std::span{buffer})) ? payload_of(buffer) : std::nullopt;
    return payload ? *payload : throw Damage{};
}

void ChunkIndex::add(const ChunkHeader& header, std::string& buffer, StoredRecording& recording) {
    // The payloads of these are checked when they are read.
    if (header.type == ChunkType::events) {
        lanes[header.lane].chunks.push_back({bytes, version < 3 ? 0 : header.sequence});
        lanes[header.lane].blocks = version < 3 ? header.sequence : 0;
        return;
    }
    if (header.type == ChunkType::block || header.type == ChunkType::prologue) {
        recording.threads[header.lane].blocks.push_back(
            {.sequence = header.sequence,
             .is_prologue = header.type == ChunkType::prologue,
             .place = bytes});
        return;
    }
    // An unknown chunk type with a valid checksum comes from a later tare, and is not damage.
    const std::string_view payload = read_chunk(bytes, buffer);
    if (header.type == ChunkType::thread) {
        lanes[header.lane].thread = Unpacker{payload, version}.take<ThreadInfo>();
    } else if (header.type == ChunkType::facts || header.type == ChunkType::last_facts) {
        take_facts(Unpacker{payload, version}.take<TraceFacts>());
        is_finished = header.type == ChunkType::last_facts;
    } else if (header.type == ChunkType::names) {
        recording.names.add_entries(payload);
    } else if (header.type == ChunkType::call_tree) {
        recording.threads[header.lane].nodes.emplace_back(payload);
    } else if (header.type == ChunkType::pauses || header.type == ChunkType::checkpoint) {
        recording.add_note(header, payload);
    } else if (header.type == ChunkType::progress) {
        Progress progress;
        payload.copy(reinterpret_cast<char*>(&progress), sizeof(progress));
        if (progress.name_encoding > NameEncoding::nvtx_message ||
            progress.name_encoding != recording.progress.value_or(progress).name_encoding) {
            throw Damage{};
        }
        is_finished = progress.has_ended != 0;
        recording.progress =
            is_finished ? progress : later_of(recording.progress.value_or(progress), progress);
    }
}

void ChunkIndex::take_facts(TraceFacts found) {
    const double cost = found.range_cost_ns.value_or(0);
    if (found.duration_ns < 0 || found.duration_ns > latest_time_ns || found.cut_from_ns < 0 ||
        !std::isfinite(cost) || cost < 0 || !found.calibration.value_or(Calibration{}).is_sound()) {
        throw Damage{};
    }
    for (const std::string& warning : std::exchange(found.warnings, {})) {
        found.inherit_warning(warning);
    }
    keep_sound_ones(found.pauses);
    facts = std::move(found);
}

}  // namespace tare::detail::native
