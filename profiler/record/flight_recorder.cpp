#include "profiler/record/flight_recorder.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "profiler/record/events.hpp"

namespace tare::detail {
namespace {

/// Counts a block's events and follows their depth, but decodes nothing that it can step over.
class Skimmer {
public:
    /// It notes where the ranges begin that are `first_depth` or more deep within the block.
    Skimmer(const Writer& writer, std::size_t first_depth) noexcept : writer_{writer} {
        const Word* const first = writer.block->begin();
        const Word* const end = writer.written_end();
        const std::size_t name_words = writer.name_words;
        // Locals, so that the loop keeps them in registers.
        EventTime time;
        std::size_t depth = 0;
        std::uint32_t ranges = 0;
        const auto begin_range = [&](const Word* header, std::size_t payload_words) {
            if (const std::size_t place = depth++ - first_depth; place < most_prologue_ranges) {
                beginnings_[place] = {time.now, static_cast<std::uint32_t>(header - first),
                                      static_cast<std::uint32_t>(payload_words)};
            }
            ++ranges;
        };
        // A block in a file may have been changed, so no length in it is trusted.
        for (const Word* at = first; at < end;) {
            const Word header = *at;
            if (kind_of(header) == Kind::end && depth > 0) {
                --depth;
                ++at;
            } else if (kind_of(header) == Kind::begin && name_words > 0) {
                time.move_to(header);
                begin_range(at, name_words);
                at += 1 + name_words;
            } else {
                const Event event = read_event(at, writer.decode_name, time);
                if (event.payload.size() >= static_cast<std::size_t>(end - at)) {
                    break;
                }
                const std::size_t ends = event.kind == Kind::abandon ? event.value
                                         : ends_range(event.kind)    ? 1U
                                                                     : 0U;
                skim_.earlier_ends += static_cast<std::uint32_t>(ends - std::min(ends, depth));
                depth -= std::min(ends, depth);
                if (begins_range(event.kind)) {
                    begin_range(at, event.payload.size());
                }
                ranges += begins_async_span(event.kind) ? 1U : 0U;
                skim_.marks += static_cast<std::uint32_t>(losses_of(event.kind).marks);
                at += 1 + event.payload.size();
            }
        }
        skim_.words = static_cast<std::uint32_t>(end - first);
        skim_.ranges = ranges;
        open_ = depth - std::min(depth, first_depth);
    }

    /// How many ranges outlast the block, from `first_depth` on.
    [[nodiscard]] std::size_t open() const noexcept { return open_; }
    [[nodiscard]] BlockSkim skim() const noexcept { return skim_; }

    /// Null if none is open, or too many are, or there is no memory.
    [[nodiscard]] Block* prologue() const noexcept {
        const auto open = std::span{beginnings_}.first(open_ <= beginnings_.size() ? open_ : 0);
        std::size_t words = 0;
        for (const OpenRange& range : open) {
            words += tick_event_words + 1 + range.payload_words + gap_event_words;
        }
        Block* const block = words > 0 ? locked_exact_fit_block(words) : nullptr;
        if (block == nullptr) {
            return nullptr;
        }
        Word* at = block->begin();
        for (const OpenRange& range : open) {
            const Word* const header = writer_.block->begin() + range.offset;
            at = write_tick(at, range.start);
            const bool has_text = kind_of(*header) == Kind::begin_text;
            *at++ = make_header(has_text ? Kind::begin_text : Kind::begin, 0);
            at = std::copy_n(header + 1, range.payload_words, at);
            *at = make_header(Kind::extension, 0);
            at = write_gap_payload(at + 1);
        }
        block->used_words = static_cast<std::uint32_t>(words);
        block->skim.ranges = static_cast<std::uint32_t>(open_);
        return block;
    }

private:
    static Block* locked_exact_fit_block(std::size_t words) noexcept {
        const std::lock_guard lock{session_mutex};
        return exact_fit_block(words);
    }

    struct OpenRange {
        Ticks start;
        std::uint32_t offset;  ///< Of its beginning, in words.
        std::uint32_t payload_words;
    };

    const Writer& writer_;
    BlockSkim skim_;
    std::size_t open_ = 0;
    std::array<OpenRange, most_prologue_ranges> beginnings_;
};

std::size_t ranges_in(const Block* prologue) noexcept {
    return prologue != nullptr ? prologue->skim.ranges : 0;
}

/// The events of the ranges of a prologue from `first` up to `end`. Each range's end in a gap,
/// which is a prologue's only extension.
std::span<const Word> part_of(const Block* prologue, std::size_t first, std::size_t end,
                              DecodeName decode_name) noexcept {
    const std::span<const Word> all =
        prologue != nullptr ? prologue->events() : std::span<const Word>{};
    const auto skip = [&](std::size_t at, std::size_t ranges) {
        for (EventTime unused; ranges > 0 && at < all.size();
             at += 1 + read_event(&all[at], decode_name, unused).payload.size()) {
            ranges -= kind_of(all[at]) == Kind::extension ? 1U : 0U;
        }
        return std::min(at, all.size());
    };
    const std::size_t start = skip(0, first);
    return all.subspan(start, skip(start, end - first) - start);
}

/// Null if the file has no room.
Block* copy_to(RecordingFile& file, const Block& prologue) noexcept {
    Block* const copy = file.take_block(sizeof(Block) + prologue.events().size_bytes());
    if (copy != nullptr) {
        std::ranges::copy(prologue.events(), copy->begin());
        static_cast<BlockLabel&>(*copy) = prologue;
        copy->publish_label();
    }
    return copy;
}

void mark_as_taken(Block* block, std::uint32_t discard) noexcept {
    if (block != nullptr) {
        block->taken_by_discard = discard;
        block->publish_label();
    }
}

/// What is open once `block` has followed `earlier`. Null if nothing is, or there is no memory.
Block* next_prologue(const Block* earlier, const Block& block, const Session& session) noexcept {
    const Setup& setup = session.setup;
    const Block* const added = block.skim.open_at_end;
    const std::size_t staying =
        ranges_in(earlier) - std::min<std::size_t>(ranges_in(earlier), block.skim.earlier_ends);
    const std::size_t kept = std::min(staying, most_prologue_ranges - ranges_in(added));
    const std::span<const Word> outer =
        part_of(earlier, staying - kept, staying, setup.decode_name);
    const std::span<const Word> inner =
        added != nullptr ? added->events() : std::span<const Word>{};
    const std::size_t words = outer.size() + inner.size();
    Block* const prologue = words > 0 && !block.is_last ? exact_fit_block(words) : nullptr;
    if (prologue != nullptr) {
        std::ranges::copy(inner, std::ranges::copy(outer, prologue->begin()).out);
        prologue->thread = block.thread;
        prologue->system_thread = block.system_thread;
        prologue->used_words = static_cast<std::uint32_t>(words);
        prologue->skim.ranges = static_cast<std::uint32_t>(kept + ranges_in(added));
        prologue->sequence = block.sequence;
        prologue->content = Content::prologue;
        prologue->made_by_discard = session.discards;
        prologue->copy_in_file = setup.file != nullptr ? copy_to(*setup.file, *prologue) : nullptr;
    }
    return prologue;
}

}  // namespace

void skim_block_of(Writer& writer) noexcept {
    Block* const block = writer.block;
    if (!writer.keeps_newest || block == nullptr ||
        !is_running(*writer.channel, writer.session_id) ||
        block->begin() + block->skim.words == writer.written_end()) {
        return;
    }
    std::optional<Skimmer> skimmer{std::in_place, writer, 0};
    const std::size_t open = skimmer->open();
    if (open > most_prologue_ranges) {
        skimmer.emplace(writer, open - most_prologue_ranges);
    }
    release_block(block->skim.open_at_end);
    block->skim = skimmer->skim();
    block->skim.open_at_end = skimmer->prologue();
    // The end of a range that is not kept would be taken for that of one around it, so those go
    // too.
    if (ranges_in(block->skim.open_at_end) < open) {
        block->skim.earlier_ends = std::numeric_limits<std::uint32_t>::max();
    }
}

void discard_oldest_block(Session& session, BlockList& discarded) noexcept {
    Block* const oldest = session.sealed.first();
    Block* earlier = session.prologues.first();
    while (earlier != nullptr && earlier->thread.number != oldest->thread.number) {
        earlier = earlier->next;
    }
    ++session.discards;
    Block* const prologue = next_prologue(earlier, *oldest, session);
    session.losses +=
        {ranges_in(earlier) + oldest->skim.ranges - ranges_in(prologue), oldest->skim.marks};
    if (RecordingFile* const file = session.setup.file) {
        mark_as_taken(oldest, session.discards);
        mark_as_taken(earlier != nullptr ? earlier->copy_in_file : nullptr, session.discards);
        file->note(session.progress());  // This one step makes the whole discard count.
    }
    if (prologue != nullptr) {
        session.prologues.append(prologue);
    }
    if (earlier != nullptr) {
        session.prologues.unlink(earlier);
        discarded.append(earlier);
    }
    session.bytes -= oldest->bytes;
    session.sealed.unlink(oldest);
    discarded.append(oldest);
}

}  // namespace tare::detail
