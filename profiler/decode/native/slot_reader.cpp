#include "profiler/decode/native/slot_reader.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <tare/detail/pages.hpp>

#include "profiler/decode/native/block_packing.hpp"
#include "profiler/decode/native/event_checker.hpp"
#include "profiler/decode/native/unpacker.hpp"
#include "profiler/formats/chunks.hpp"

namespace tare::detail::native {
namespace {

/// Copies the slots of one file.
class SlotCopier {
public:
    /// Versions 1 and 2 had labels without the discards.
    SlotCopier(const InputFile& file, std::uint32_t version, NameEncoding encoding,
               std::uint32_t events_offset)
        : file_{file},
          version_{version},
          label_bytes_{version < 3 ? offsetof(BlockLabel, made_by_discard) : sizeof(BlockLabel)},
          events_offset_{events_offset},
          packer_{encoding} {
        if (encoding > NameEncoding::nvtx_message || events_offset < label_bytes_ ||
            events_offset >= page_bytes) {
            throw Damage{};
        }
    }

    /// Does nothing if the slot is free, or was given to another block while it was read.
    void copy(std::uint64_t offset, std::uint32_t slot_bytes, std::uint32_t system_thread = 0) {
        BlockLabel label = label_at(offset);
        if (label.thread.number == 0 || label.sequence == unwritten ||
            label.content == Content::note) {
            return;
        }
        if (label.content == Content::names) {
            name_slots_.push_back({offset + events_offset_, slot_bytes - events_offset_});
            return;
        }
        const std::size_t room = (slot_bytes - events_offset_) / sizeof(Word);
        words_.assign(label.used_words > 0 ? std::min<std::size_t>(room, label.used_words) : room,
                      unwritten);
        // A file that is cut off here still has the events before the cut.
        static_cast<void>(
            file_.read(offset + events_offset_, std::as_writable_bytes(std::span{words_})));
        if (const BlockLabel later = label_at(offset);
            later.thread.number != label.thread.number || later.sequence != label.sequence) {
            return;
        }
        label.thread.name.back() = '\0';
        std::uint32_t& known_id = system_threads_[label.thread.number];
        known_id = system_thread != 0 ? system_thread : known_id;
        // Packed, since a program that outran the disk may have left many.
        copies_.emplace_back(label, label.content == Content::call_tree
                                        ? std::string_view{reinterpret_cast<char*>(words_.data()),
                                                           words_.size() * sizeof(Word)}
                                        : packer_.pack(words_).bytes);
    }

    /// Names are read after the events that need them.
    [[nodiscard]] const std::vector<Extent>& name_slots() const { return name_slots_; }

    /// The recording must have its progress and its names.
    void move_to(StoredRecording& recording) {
        const Progress progress = recording.progress.value_or(Progress{});
        EventChecker checker{recording.names, progress.name_encoding, version_};
        std::ranges::stable_sort(copies_, std::ranges::less{},
                                 [](const auto& copy) { return copy.first.sequence; });
        for (auto& [label, bytes] : copies_) {
            if (label.made_by_discard > progress.discards ||
                (label.taken_by_discard != 0 && label.taken_by_discard <= progress.discards)) {
                continue;
            }
            StoredThread& thread = recording.threads[label.thread.number];
            thread.system_thread = system_threads_[label.thread.number];
            // Only a call tree's first slot is kept up with its thread's name.
            if (label.content != Content::call_tree || !thread.name) {
                thread.name = label.thread.name.data();
            }
            if (label.content == Content::call_tree) {
                thread.nodes.push_back(std::move(bytes));
                continue;
            }
            unpack_block(std::exchange(bytes, {}), words_);
            const bool is_torn = checker.keep_whole_events(words_) < label.used_words;
            recording.has_damage = recording.has_damage || is_torn;
            thread.blocks.push_back({.sequence = label.sequence,
                                     .is_prologue = label.content == Content::prologue,
                                     .is_sealed = label.used_words > 0 && !is_torn,
                                     .is_copy = true,
                                     .place = recording.copies.size()});
            recording.copies.emplace_back(packer_.pack(words_).bytes);
        }
        recording.last_copied_tick = checker.last_tick();
    }

private:
    [[nodiscard]] BlockLabel label_at(std::uint64_t offset) const {
        BlockLabel label;
        const auto bytes = std::as_writable_bytes(std::span{&label, 1}).first(label_bytes_);
        return file_.read(offset, bytes) ? label : BlockLabel{};
    }

    const InputFile& file_;
    std::uint32_t version_;
    std::size_t label_bytes_;
    std::uint32_t events_offset_;
    BlockPacker packer_;
    std::vector<Word> words_;
    std::vector<std::pair<BlockLabel, std::string>> copies_;
    std::vector<Extent> name_slots_;
    std::map<std::uint32_t, std::uint32_t> system_threads_;  ///< By number.
};

std::string read_text(const InputFile& file, Extent extent) {
    std::string text(extent.bytes, '\0');
    return file.read(extent.offset, std::as_writable_bytes(std::span{text})) ? text : "";
}

/// A note that is being written has a wrong checksum. Its predecessor is then in another slot.
void read_note(const InputFile& file, Extent contents, StoredRecording& recording) {
    if (ChunkHeader header{}; file.read_object(contents.offset, header) &&
                              sizeof(header) + header.bytes <= contents.bytes) {
        const std::string chunk = read_text(file, {contents.offset, sizeof(header) + header.bytes});
        if (const std::optional<std::string_view> payload = payload_of(chunk)) {
            chunk.copy(reinterpret_cast<char*>(&header), sizeof(header));
            recording.add_note(header, *payload);
        }
    }
}

void for_each_slot(const InputFile& file, const LiveHeader& header, auto visit) {
    // The areas lie in order, so no damage can make it read a part of the file twice.
    std::uint64_t offset = 0;
    for (const std::uint64_t size = file.size(); const Extent& area : header.slots) {
        const std::uint64_t start = std::min(area.offset, size);
        const std::uint64_t end = start + std::min(area.bytes, size - start);
        for (offset = std::max(offset, start); offset < end;) {
            SlotHead head;
            // A thread may have been given a slot, and not have written its size yet.
            const bool is_slot = file.read_object(offset, head) && head.slot_bytes >= page_bytes &&
                                 head.slot_bytes <= largest_slot_bytes &&
                                 std::has_single_bit(head.slot_bytes);
            if (is_slot) {
                visit(offset, head);
            }
            offset += is_slot ? head.slot_bytes : page_bytes;
        }
    }
}

/// Of versions 1 and 2, which had one area with slots of one size, and the names apart.
StoredRecording read_fixed_slots(const InputFile& file, std::uint32_t version) {
    struct OldProgress {
        Anchor now;
        Losses losses;
        std::uint64_t unmatched_ends;
        double range_cost_ns;
        std::int64_t rank;
    };
    struct {
        FileHeader file;
        Extent names;
        std::uint64_t slots_offset;
        std::uint32_t slot_bytes, slots_used, events_offset;
        NameEncoding name_encoding;
        std::uint32_t keeps_newest, current;
        Anchor start;
        std::array<OldProgress, 2> progress;
    } header{};
    if (!file.read_object(0, header) || header.slot_bytes < page_bytes ||
        header.slot_bytes > block_bytes || header.slots_offset > file.size()) {
        throw Damage{};
    }
    SlotCopier copier{file, version, header.name_encoding, header.events_offset};
    const std::uint64_t count = std::min<std::uint64_t>(
        header.slots_used, (file.size() - header.slots_offset) / header.slot_bytes + 1);
    for (std::uint64_t slot = 0; slot < count; ++slot) {
        copier.copy(header.slots_offset + slot * header.slot_bytes, header.slot_bytes);
    }

    StoredRecording recording;
    const OldProgress& old = header.progress[header.current % 2];
    recording.progress = {.start = header.start,
                          .now = old.now,
                          .losses = old.losses,
                          .unmatched_ends = old.unmatched_ends,
                          .rank = old.rank,
                          .samples = {},
                          .name_encoding = header.name_encoding,
                          .keeps_newest = header.keeps_newest};
    if (std::isfinite(old.range_cost_ns) && old.range_cost_ns > 0) {
        recording.range_cost_ns = old.range_cost_ns;
    }
    static_cast<void>(file.read_object(0, header));
    const std::string names = read_text(
        file, {header.names.offset, std::min<std::uint64_t>(header.names.bytes, 16 << 20)});
    NameId id = 0;
    // A length and a text; or all ones, and a call site's name, file and line.
    for (std::string_view rest = names; rest.size() >= sizeof(Word);) {
        std::array<Word, 4> words{};
        const std::size_t copied = rest.copy(reinterpret_cast<char*>(words.data()), sizeof(words));
        if (words[0] == unwritten) {
            recording.names.add_call_site({words[1], words[2], words[3]});
            rest.remove_prefix(copied);
        } else {
            const std::string_view text = rest.substr(sizeof(Word), words[0]);
            recording.names.add_name(++id, text);
            rest.remove_prefix(sizeof(Word) + text.size());
        }
    }
    copier.move_to(recording);
    return recording;
}

}  // namespace

StoredRecording read_slots(const InputFile& file, std::uint32_t version) {
    if (version < 3) {
        return read_fixed_slots(file, version);
    }
    LiveHeader header;
    if (!file.read_object(live_header_offset, header)) {
        throw Damage{};
    }
    const NameEncoding encoding = header.progress[header.current % 2].name_encoding;
    SlotCopier copier{file, version, encoding, header.events_offset};
    StoredRecording recording;
    // Notes come first. A checkpoint then never covers a block that was copied before it.
    for_each_slot(file, header, [&](std::uint64_t offset, const SlotHead& head) {
        if (head.label.thread.number != 0 && head.label.content == Content::note) {
            read_note(file, {offset + header.events_offset, head.slot_bytes - header.events_offset},
                      recording);
        }
    });
    for_each_slot(file, header, [&](std::uint64_t offset, const SlotHead& head) {
        copier.copy(offset, head.slot_bytes, head.system_thread);
    });
    for (const Extent& names : copier.name_slots()) {
        recording.names.add_entries(read_text(file, names));
    }
    static_cast<void>(file.read_object(live_header_offset, header));
    Progress& progress = recording.progress.emplace(header.progress[header.current % 2]);
    progress.losses += sum_of(header.dropped);
    progress.name_encoding = encoding;
    copier.move_to(recording);
    return recording;
}

}  // namespace tare::detail::native
