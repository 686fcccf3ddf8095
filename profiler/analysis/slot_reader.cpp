#include "profiler/analysis/slot_reader.hpp"

#include <algorithm>
#include <cstring>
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
    EventChecker(std::string names, NameEncoding encoding)
        : names_{std::move(names)}, encoding_{encoding} {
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

    /// Returns how many of the words are whole events.
    std::size_t check(std::span<Word> words, Ticks& last_tick) {
        EventTime time;
        for (rest_ = words; !rest_.empty();) {
            const std::size_t whole = words.size() - rest_.size();
            try {
                check_event(time, whole == 0);
            } catch (const Damage&) {
                return whole;
            }
            last_tick = std::max(last_tick, time.now);
        }
        return words.size();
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

    void check_attachment(Word value) {
        const Word header = make_header(Kind::attachment, value);
        if (header == attachment_header(Attachment::kernel_call, 3)) {
            translate(take_word());
        } else if (header != attachment_header(Attachment::popped_early, 2)) {
            throw Damage{};
        }
        take(2);
    }

    void check_event(EventTime& time, bool is_first) {
        const Word header = take_word();
        const Kind kind = kind_of(header);
        const Word value = header & max_value;
        if ((is_first && kind != Kind::tick) || (kind == Kind::inputs && value > rest_.size())) {
            throw Damage{};
        }
        if (is_timed(kind)) {
            time.move_to(header);
        }
        if (begins_async_span(kind) || kind == Kind::async_end) {
            take(1);
            take_word();
        }
        if (kind == Kind::begin || kind == Kind::next || kind == Kind::mark ||
            kind == Kind::async_begin) {
            check_name();
        } else if (kind == Kind::begin_text || kind == Kind::async_begin_text) {
            take(words_for(take_word()));
        } else if (kind == Kind::counter) {
            translate(encoding_ == NameEncoding::interned ? take_word() : throw Damage{});
            take(2);  // A value that was not written is a NaN, which the walker leaves out.
        } else if (kind == Kind::forward || kind == Kind::backward) {
            take(LinkPayload::words({}));
        } else if (kind == Kind::tick) {
            const Word low = take(1).front();
            time.now = time.base = Ticks{take_word()} << 32U | low;
            if (time.base >> 63U != 0) {
                throw Damage{};
            }
        } else if (kind == Kind::attachment) {
            check_attachment(value);
        } else if (kind == Kind::inputs) {
            check_inputs(value);
        }
    }

    std::string names_;
    NameEncoding encoding_;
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
    EventChecker checker{std::move(names), header.name_encoding};
    if (header.name_encoding == NameEncoding::interned) {
        slots.call_sites = checker.call_sites();
    }
    for (auto& [thread, own] : slots.blocks) {
        for (SlotBlock& block : own) {
            block.events.resize(checker.check(block.events, slots.last_tick));
            block.events.shrink_to_fit();
            if (block.label.used_words > block.events.size()) {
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
