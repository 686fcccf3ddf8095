#include "profiler/analysis/slot_reader.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <optional>
#include <utility>

#include <tare/detail/input.hpp>
#include <tare/detail/pages.hpp>

#include "profiler/analysis/unpacker.hpp"
#include "profiler/nvtx/message.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/name_table.hpp"

namespace tare::detail::native {
namespace {

/// Checks events that a kill may have torn, or anything may have damaged, and gives their names the
/// ids of this process. The walker can then trust them as it does its own.
class EventChecker {
public:
    EventChecker(std::string names, const LiveHeader& header)
        : names_{std::move(names)}, encoding_{header.name_encoding}, version_{header.file.version} {
        std::uint32_t length = 0;
        for (std::string_view rest = names_; rest.size() >= sizeof(length);) {
            std::memcpy(&length, rest.data(), sizeof(length));
            if (length != CallSiteEntry::no_length) {
                rest.remove_prefix(sizeof(length));
                rest.remove_prefix(texts_.emplace_back(rest.substr(0, length)).size());
            } else {
                CallSiteEntry site;
                rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&site), sizeof(site)));
                sites_.push_back(site);
            }
        }
        own_ids_.resize(texts_.size());
    }

    [[nodiscard]] std::vector<NameUse> call_sites() const {
        std::vector<NameUse> uses;
        std::size_t bytes = 0;
        for (const CallSiteEntry& site : sites_) {
            if (site.name - 1 < texts_.size() && site.file - 1 < texts_.size() &&
                bytes <= most_call_site_bytes) {
                const std::string_view name = texts_[site.name - 1];
                const std::string_view file = texts_[site.file - 1];
                bytes += name.size() + file.size();
                uses.push_back({std::string{name}, {std::string{file}, site.line}});
            }
        }
        put_in_order(uses);
        return uses;
    }

    /// Keeps only the whole events, in today's encoding. Returns how many of the words those were.
    std::size_t keep_whole_events(std::vector<Word>& words, Ticks& last_tick) {
        std::vector<Word> kept;
        EventTime time;
        std::size_t whole = 0;
        try {
            for (rest_ = words; !rest_.empty(); whole = words.size() - rest_.size()) {
                const std::span<const Word> event = rest_;
                // Version 1 had only the gap in this kind, with no payload.
                if (version_ == 1 && whole > 0 && kind_of(event.front()) == Kind::extension) {
                    time.move_to(take_word());
                    kept.insert(kept.end(), {event.front(), type_and_length(Extension::gap, 0)});
                } else {
                    check_event(time, whole == 0);
                    std::ranges::copy(event.first(event.size() - rest_.size()),
                                      std::back_inserter(kept));
                }
                last_tick = std::max(last_tick, time.now);
            }
        } catch (const Damage&) {
            rest_ = {};
        }
        kept.shrink_to_fit();
        words = std::move(kept);
        return whole;
    }

private:
    std::span<Word> take(std::size_t words) {
        return words <= rest_.size() ? std::exchange(rest_, rest_.subspan(words)).first(words)
                                     : throw Damage{};
    }

    /// A word that has been written.
    Word& take_word() {
        const std::span<Word> word = take(1);
        if (word.front() == unwritten) {
            throw Damage{};
        }
        return word.front();
    }

    /// A name that the file had no room for becomes `lost_name`.
    void translate(Word& id) {
        if (id - 1 < texts_.size() && own_ids_[id - 1] == 0) {
            own_ids_[id - 1] = intern(texts_[id - 1]).id;
        }
        id = id - 1 < texts_.size() ? own_ids_[id - 1] : 0;
    }

    void check_name() {
        translate(take_word());  // In a message, the domain comes first.
        if (encoding_ == NameEncoding::interned) {
            return;
        }
        if (Word& word = take_word(); word >= MessageNames::is_id) {
            translate(word -= MessageNames::is_id);
            word += MessageNames::is_id;
        } else {
            take(words_for(word));
        }
    }

    void check_inputs(std::size_t words) {
        constexpr int deepest = 64;
        const std::size_t after = rest_.size() - std::min(rest_.size(), words);
        int depth = 0;
        while (rest_.size() > after && depth <= deepest) {
            const Word head = take_word();
            const auto tag = static_cast<InputTag>(head & 0xFFU);
            const bool has_value = tag >= InputTag::boolean && tag <= InputTag::real;
            depth = std::max(0, depth + static_cast<int>(tag == InputTag::list_begin) -
                                    static_cast<int>(tag == InputTag::list_end));
            take(std::size_t{2} * ((head >> 16U & 0xFFU) + (head >> 24U) + (has_value ? 1 : 0)));
        }
        if (rest_.size() != after || depth > deepest) {
            throw Damage{};
        }
    }

    /// Checks what only its kind knows of a payload that has no name, text or inputs.
    void check_contents(Kind kind, Word value, std::span<Word> payload, EventTime& time) {
        bool is_sound = true;
        if (kind == Kind::counter) {
            // A value that was not written is a NaN, which the walker leaves out.
            is_sound = encoding_ == NameEncoding::interned && payload[0] != unwritten;
            translate(payload[0]);
        } else if (kind == Kind::tick) {
            time.now = time.base = load_words<Ticks>(payload.data());
            is_sound = time.base >> 63U == 0;
        } else if (begins_async_span(kind) || kind == Kind::async_end) {
            is_sound = payload[async_id_words - 1] != unwritten;
        } else if (kind == Kind::extension) {
            is_sound = payload.front() != unwritten && payload.back() != unwritten;
        } else if (kind == Kind::attachment) {
            const auto is = [&](Attachment type) {
                return type_in(value) == static_cast<Word>(type);
            };
            if (is(Attachment::kernel_call)) {
                is_sound = payload.size() == 3 && payload[0] != unwritten;
                translate(is_sound ? payload[0] : throw Damage{});
            } else if (is(Attachment::popped_early)) {
                is_sound = payload.size() == PoppedEarlyPayload::words({});
            }
        }
        if (!is_sound) {
            throw Damage{};
        }
    }

    void check_event(EventTime& time, bool is_first) {
        const Word header = take_word();
        const Kind kind = kind_of(header);
        const Word value = header & max_value;
        if (is_first && kind != Kind::tick) {
            throw Damage{};
        }
        if (is_timed(kind)) {
            time.move_to(header);
        }
        const PayloadLayout& layout = layout_of(kind);
        Word* const payload = take(layout.fixed_words).data();
        const std::size_t tail_words = words_of_tail(layout.tail, value, payload);
        if (kind == Kind::inputs) {
            check_inputs(tail_words <= rest_.size() ? tail_words : throw Damage{});
            return;
        }
        take(tail_words);
        check_contents(kind, value, {payload, layout.fixed_words + tail_words}, time);
        if (layout.tail == Tail::name) {
            check_name();
        } else if (layout.tail == Tail::text) {
            take(words_for(take_word()));
        }
    }

    std::string names_;
    NameEncoding encoding_;
    std::uint32_t version_;
    std::vector<std::string_view> texts_;
    std::vector<CallSiteEntry> sites_;
    std::vector<NameId> own_ids_;
    std::span<Word> rest_;
};

/// Absent if the slot is free, or was given to another block while it was read.
std::optional<SlotBlock> copy_slot(const InputFile& file, const LiveHeader& header,
                                   std::uint64_t offset) {
    SlotBlock block;
    if (!file.read_object(offset, block.label) || block.label.thread.number == 0 ||
        block.label.sequence == unwritten) {
        return std::nullopt;
    }
    const std::size_t room = (header.slot_bytes - header.events_offset) / sizeof(Word);
    block.events.assign(
        block.label.used_words > 0 ? std::min<std::size_t>(room, block.label.used_words) : room,
        unwritten);
    // A file that is cut off here still has the events before the cut.
    static_cast<void>(
        file.read(offset + header.events_offset, std::as_writable_bytes(std::span{block.events})));
    BlockLabel later;
    block.label.thread.name.back() = '\0';
    return file.read_object(offset, later) && later.thread.number == block.label.thread.number &&
                   later.sequence == block.label.sequence
               ? std::optional{std::move(block)}
               : std::nullopt;
}

bool is_continued_by(const SlotBlock& block, const SlotBlock& next) {
    return next.label.is_prologue == 0 && next.label.sequence == block.label.sequence + 1 &&
           block.label.used_words > 0;
}

}  // namespace

bool Slots::keep_from(std::uint32_t thread, std::uint32_t packed) {
    std::vector<SlotBlock>& own = blocks[thread];
    std::erase_if(own, [&](const SlotBlock& block) { return block.label.sequence < packed; });
    // A flight recorder's may begin anywhere. A prologue sorts behind the block that it stands for,
    // and is where a run begins.
    std::pair<std::size_t, std::size_t> longest{0, 0};
    for (std::size_t first = 0, end = 1; first < own.size(); first = end++) {
        while (end < own.size() && is_continued_by(own[end - 1], own[end])) {
            ++end;
        }
        if (header.keeps_newest != 0 ? end - first >= longest.second - longest.first
                                     : first == 0 && own[0].label.sequence == packed) {
            longest = {first, end};
        }
    }
    const bool has_all = longest.second == own.size();
    own.resize(longest.second);
    own.erase(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(longest.first));
    return has_all;
}

Slots read_slots(const InputFile& file) {
    Slots slots{};
    const LiveHeader& header = slots.header;
    if (!file.read_object(0, slots.header) || header.events_offset < sizeof(BlockLabel) ||
        header.slot_bytes < page_bytes || header.slot_bytes > block_bytes ||
        header.events_offset >= header.slot_bytes || header.slots_offset > file.size() ||
        header.name_encoding > NameEncoding::nvtx_message) {
        throw Damage{};
    }
    const std::uint64_t count = std::min<std::uint64_t>(
        header.slots_used, (file.size() - header.slots_offset) / header.slot_bytes + 1);
    for (std::uint64_t slot = 0; slot < count; ++slot) {
        if (std::optional<SlotBlock> block =
                copy_slot(file, header, header.slots_offset + slot * header.slot_bytes)) {
            slots.blocks[block->label.thread.number].push_back(std::move(*block));
        }
    }
    // Names are read after the events that need them.
    LiveHeader later{};
    static_cast<void>(file.read_object(0, later));
    std::string names(std::min<std::uint64_t>(later.names.bytes, std::size_t{16} << 20), '\0');
    names.resize(
        file.read(later.names.offset, std::as_writable_bytes(std::span{names})) ? names.size() : 0);
    EventChecker checker{std::move(names), header};
    if (header.name_encoding == NameEncoding::interned) {
        slots.call_sites = checker.call_sites();
    }
    for (auto& [thread, own] : slots.blocks) {
        for (SlotBlock& block : own) {
            if (checker.keep_whole_events(block.events, slots.last_tick) < block.label.used_words) {
                slots.has_damage = true;
                block.label.used_words = 0;
            }
        }
        std::ranges::sort(own, {}, [](const SlotBlock& block) {
            return std::pair{block.label.sequence, block.label.is_prologue};
        });
    }
    return slots;
}

}  // namespace tare::detail::native
