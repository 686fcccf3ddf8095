#include "profiler/decode/native/stored_recording.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "profiler/decode/native/unpacker.hpp"
#include "profiler/record/call_tree_log.hpp"

namespace tare::detail::native {
namespace {

bool is_continued_by(const StoredBlock& block, const StoredBlock& next) {
    return !next.is_prologue && next.sequence == block.sequence + 1 && block.is_sealed;
}

bool is_sound(const NodeEntry& entry) {
    constexpr std::int64_t longest_ns = std::int64_t{1} << 56;
    return entry.parent >= -1 && entry.parent < std::int64_t{entry.index} && entry.self_ns >= 0 &&
           entry.self_ns < longest_ns && std::isfinite(entry.squared_ns) && entry.squared_ns >= 0;
}

}  // namespace

bool StoredThread::keep_unbroken_run(std::optional<std::uint32_t> first_sequence,
                                     bool keeps_newest) {
    // A prologue sorts behind the block that it stands for, and is where a run begins. A block may
    // be both in a chunk and still in its slot.
    std::ranges::sort(blocks, {}, [](const StoredBlock& block) {
        return std::tuple{block.sequence, block.is_prologue, block.is_copy};
    });
    const auto repeats = std::ranges::unique(blocks, {}, [](const StoredBlock& block) {
        return std::pair{block.sequence, block.is_prologue};
    });
    blocks.erase(repeats.begin(), repeats.end());

    std::pair<std::size_t, std::size_t> kept{0, 0};
    for (std::size_t first = 0, end = 1; first < blocks.size(); first = end++) {
        while (end < blocks.size() && is_continued_by(blocks[end - 1], blocks[end])) {
            ++end;
        }
        // A flight recorder that is still running may have discarded blocks while they were read.
        if (keeps_newest
                ? end - first >= kept.second - kept.first
                : first == 0 && blocks[0].sequence == first_sequence.value_or(blocks[0].sequence)) {
            kept = {first, end};
        }
    }
    const bool has_all = kept.second == blocks.size();
    blocks.resize(kept.second);
    blocks.erase(blocks.begin(), blocks.begin() + static_cast<std::ptrdiff_t>(kept.first));
    return has_all;
}

ThreadCounts StoredThread::counts(const StoredNames& names, std::uint32_t version) const {
    const std::size_t head_bytes =
        version < 4 ? offsetof(NodeEntry, off_cpu_ns) : sizeof(NodeEntry);
    std::map<std::uint32_t, NodeCounts> by_index;
    for (std::string_view rest : nodes) {
        for (NodeEntry entry; rest.size() >= head_bytes;) {
            std::memcpy(static_cast<void*>(&entry), rest.data(), head_bytes);
            const std::size_t bytes =
                NodeEntry::bytes_with(entry.text_bytes) - (sizeof(entry) - head_bytes);
            if (entry.index == unwritten || bytes > rest.size() || !is_sound(entry)) {
                break;
            }
            std::string_view text = rest.substr(head_bytes, entry.text_bytes);
            if (entry.name != 0) {
                names.translate(entry.name);
                text = interned_text(entry.name);
            }
            by_index[entry.index] = {std::string{text}, entry.parent,     entry.calls,
                                     entry.self_ns,     entry.squared_ns, entry.off_cpu_ns,
                                     entry.name};
            rest.remove_prefix(bytes);
        }
    }
    ThreadCounts counts{};
    // All of a thread's times must add up without overflow.
    for (std::int64_t total_ns = 0; auto& [index, node] : by_index) {
        total_ns += node.self_ns;
        if (index != counts.nodes.size() || total_ns >> 60 != 0) {
            break;
        }
        counts.nodes.push_back(std::move(node));
    }
    if (!counts.nodes.empty()) {
        counts.unmatched_ends = counts.nodes.front().calls;
        counts.unsampled_ns = counts.nodes.front().self_ns;
    }
    return counts;
}

void StoredRecording::add_note(const ChunkHeader& header, std::string_view payload) {
    if (StoredNote& note = notes[header.type]; header.sequence > note.sequence) {
        note = {header.sequence, std::string{payload}};
    }
}

Pauses StoredRecording::pauses(const Timeline& timeline, std::int64_t end_ns) const {
    const auto note = notes.find(ChunkType::pauses);
    return note == notes.end()
               ? Pauses{}
               : pauses_at(
                     Unpacker{note->second.payload, format_version}.take<std::vector<Ticks>>(),
                     timeline, end_ns);
}

Pauses pauses_at(std::span<const Ticks> switches, const Timeline& timeline, std::int64_t end_ns) {
    const auto time_of = [&](std::size_t index) {
        return index < switches.size() && timeline.can_place(switches[index])
                   ? std::min(end_ns, timeline.nanoseconds(switches[index]))
                   : end_ns;
    };
    Pauses pauses;
    for (std::size_t index = 0; index < switches.size(); index += 2) {
        pauses.push_back({time_of(index), time_of(index + 1)});
    }
    keep_sound_ones(pauses);
    return pauses;
}

}  // namespace tare::detail::native
