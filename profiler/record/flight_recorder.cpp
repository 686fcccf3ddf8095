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
        const auto begin_range = [&](const Word* header) {
            if (const std::size_t place = depth++ - first_depth; place < most_prologue_ranges) {
                starts_[place] = time.now;
                offsets_[place] = static_cast<std::uint32_t>(header - first);
            }
            ++ranges;
        };
        for (const Word* at = first; at != end;) {
            const Word header = *at;
            if (kind_of(header) == Kind::end && depth > 0) {
                --depth;
                ++at;
            } else if (kind_of(header) == Kind::begin && name_words > 0) {
                time.move_to(header);
                begin_range(at);
                at += 1 + name_words;
            } else {
                const Event event = read_event(at, writer.decode_name, time);
                const std::size_t ends = event.kind == Kind::abandon ? event.value
                                         : ends_range(event.kind)    ? 1U
                                                                     : 0U;
                skim_.earlier_ends += static_cast<std::uint32_t>(ends - std::min(ends, depth));
                depth -= std::min(ends, depth);
                if (begins_range(event.kind)) {
                    begin_range(at);
                }
                ranges += begins_async_span(event.kind) ? 1U : 0U;
                skim_.marks += static_cast<std::uint32_t>(losses_of(event.kind).marks);
                at += 1 + event.payload.size();
            }
        }
        skim_.words = static_cast<std::uint32_t>(end - first);
        skim_.ranges = ranges;
        open_ = depth - first_depth;
    }

    /// How many ranges outlast the block, from `first_depth` on.
    [[nodiscard]] std::size_t open() const noexcept { return open_; }
    [[nodiscard]] BlockSkim skim() const noexcept { return skim_; }

    /// Null if none is open, or there is no memory. They must be few enough.
    [[nodiscard]] Block* prologue() const noexcept {
        std::size_t words = 0;
        for (std::size_t index = 0; index < open_; ++index) {
            words += tick_event_words + 1 + beginning(index).payload.size() + gap_event_words;
        }
        Block* const block = words > 0 ? locked_exact_fit_block(words) : nullptr;
        if (block == nullptr) {
            return nullptr;
        }
        Word* at = block->begin();
        for (std::size_t index = 0; index < open_; ++index) {
            const Event event = beginning(index);
            at = write_tick(at, starts_[index]);
            *at++ = make_header(event.kind == Kind::next ? Kind::begin : event.kind, 0);
            at = std::ranges::copy(event.payload, at).out;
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

    [[nodiscard]] Event beginning(std::size_t index) const noexcept {
        EventTime unused;
        return read_event(writer_.block->begin() + offsets_[index], writer_.decode_name, unused);
    }

    const Writer& writer_;
    BlockSkim skim_;
    std::size_t open_ = 0;
    std::array<Ticks, most_prologue_ranges> starts_;
    std::array<std::uint32_t, most_prologue_ranges> offsets_;
};

std::size_t ranges_in(const Block* prologue) noexcept {
    return prologue != nullptr ? prologue->skim.ranges : 0;
}

/// The events of the ranges of a prologue from `first` up to `end`. Each range's end in a gap,
/// which is a prologue's only extension.
std::span<const Word> part_of(const Block* prologue, std::size_t first, std::size_t end,
                              DecodeName decode_name) noexcept {
    const auto skip = [&](const Word* at, std::size_t ranges) {
        for (EventTime unused; ranges > 0;
             at += 1 + read_event(at, decode_name, unused).payload.size()) {
            ranges -= kind_of(*at) == Kind::extension ? 1U : 0U;
        }
        return at;
    };
    const Word* const start =
        prologue != nullptr ? skip(prologue->events().data(), first) : nullptr;
    return {start, skip(start, end - first)};
}

/// In the recording's file, if it has one and the words fit a block there.
Block* prologue_block(std::size_t words, const Setup& setup) noexcept {
    const bool fits = sizeof(Block) + words * sizeof(Word) <= setup.file_block_bytes;
    Block* const block = fits ? acquire_block(*setup.source, 0) : nullptr;
    return block != nullptr ? block : exact_fit_block(words);
}

/// What is open once `block` has followed `earlier`. Null if nothing is, or there is no memory.
Block* next_prologue(const Block* earlier, const Block& block, const Setup& setup) noexcept {
    const Block* const added = block.skim.open_at_end;
    const std::size_t staying =
        ranges_in(earlier) - std::min<std::size_t>(ranges_in(earlier), block.skim.earlier_ends);
    const std::size_t kept = std::min(staying, most_prologue_ranges - ranges_in(added));
    const std::span<const Word> outer =
        part_of(earlier, staying - kept, staying, setup.decode_name);
    const std::span<const Word> inner =
        added != nullptr ? added->events() : std::span<const Word>{};
    const std::size_t words = outer.size() + inner.size();
    Block* const prologue = words > 0 && !block.is_last ? prologue_block(words, setup) : nullptr;
    if (prologue != nullptr) {
        std::ranges::copy(inner, std::ranges::copy(outer, prologue->begin()).out);
        prologue->thread = block.thread;
        prologue->used_words = static_cast<std::uint32_t>(words);
        prologue->skim.ranges = static_cast<std::uint32_t>(kept + ranges_in(added));
        prologue->sequence = block.sequence;
        // Last, in case the process is killed.
        std::atomic_ref{prologue->is_prologue}.store(1, std::memory_order_release);
    }
    return prologue;
}

}  // namespace

void skim_block_of(Writer& writer) noexcept {
    Block* const block = writer.block;
    if (!writer.keeps_newest || block == nullptr ||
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
    Block* const prologue = next_prologue(earlier, *oldest, session.setup);
    session.losses +=
        {ranges_in(earlier) + oldest->skim.ranges - ranges_in(prologue), oldest->skim.marks};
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
