#include "profiler/trace/decode.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <tare/strategies/names/inline_copy.hpp>

namespace tare::detail {
namespace {

/// Pairs one thread's begins with its ends. It gives `OnClose` each span as it ends, with the
/// span's place in order of beginning and the number of spans begun so far.
template <class OnClose>
class Pairing {
public:
    Pairing(const TraceData& trace, OnClose on_close)
        : trace_{trace}, on_close_{std::move(on_close)} {}

    DecodeCounts run(const ThreadBlocks& thread) {
        for (const Block* block : thread.blocks) {
            const std::span<const Word> words = block->events();
            for (std::size_t at = 0; at < words.size();) {
                at += 1 + apply(words[at], words.data() + at + 1);
            }
        }
        now_ns_ = std::max(now_ns_, trace_.timeline.duration_ns());
        abandon(open_.size());
        return counts_;
    }

private:
    /// Returns the length of the payload.
    std::size_t apply(Word header, const Word* payload) {
        const auto kind = static_cast<Kind>(header >> value_bits);
        const Word value = header & max_value;
        if (is_timed(kind)) {
            advance_to(ticks_ + value);
        }
        switch (kind) {
            case Kind::end:
                end();
                return 0;
            case Kind::next:
                end();
                return begin(trace_.decode_name(payload));
            case Kind::begin:
                return begin(trace_.decode_name(payload));
            case Kind::begin_text:
                return begin(InlineCopyNames::decode(payload));
            case Kind::mark:
                return mark(trace_.decode_name(payload));
            case Kind::forward:
            case Kind::backward:
                return link(LinkPayload::decode(payload), kind == Kind::backward);
            case Kind::tick:
                advance_to(load_words<Ticks>(payload));
                return words_for(sizeof(Ticks));
            case Kind::abandon:
                abandon(value);
                return 0;
        }
        return 0;
    }

    /// Time stands still while a clock that stepped back catches up.
    void advance_to(Ticks ticks) {
        ticks_ = ticks;
        now_ns_ = std::max(now_ns_, trace_.timeline.nanoseconds(ticks));
    }

    [[nodiscard]] std::uint64_t begun() const { return counts_.ranges + counts_.marks; }

    Span& open(std::string_view name) {
        Span span;
        span.name = name;
        span.start_ns = now_ns_;
        span.depth = static_cast<std::uint32_t>(open_.size());
        return open_.emplace_back(begun(), span).second;
    }

    void close() {
        auto& [index, span] = open_.back();
        span.end_ns = now_ns_;
        on_close_(index, begun(), span);
        open_.pop_back();
    }

    std::size_t begin(DecodedName name) {
        open(name.text);
        ++counts_.ranges;
        return name.words;
    }

    std::size_t mark(DecodedName name) {
        open(name.text).is_mark = true;
        ++counts_.marks;
        close();
        return name.words;
    }

    std::size_t link(Link link, bool is_backward) {
        if (!open_.empty()) {
            open_.back().second.link = link;
            open_.back().second.is_backward = is_backward;
        }
        return LinkPayload::words(link);
    }

    void end() {
        if (open_.empty()) {
            ++counts_.unmatched_ends;
        } else {
            close();
        }
    }

    void abandon(std::size_t ranges) {
        for (; ranges > 0 && !open_.empty(); --ranges) {
            open_.back().second.unfinished = true;
            ++counts_.unfinished;
            close();
        }
    }

    const TraceData& trace_;
    OnClose on_close_;
    std::vector<std::pair<std::uint64_t, Span>> open_;
    DecodeCounts counts_;
    Ticks ticks_ = 0;
    std::int64_t now_ns_ = 0;
};

}  // namespace

DecodeCounts& DecodeCounts::operator+=(const DecodeCounts& other) noexcept {
    ranges += other.ranges;
    marks += other.marks;
    unfinished += other.unfinished;
    unmatched_ends += other.unmatched_ends;
    return *this;
}

std::vector<ThreadBlocks> threads_of(const TraceData& trace) {
    std::map<std::uint32_t, ThreadBlocks> by_number;
    for (const Block* block = trace.blocks.first(); block != nullptr; block = block->next) {
        ThreadBlocks& thread = by_number[block->thread.number];
        thread.identity = block->thread;
        thread.blocks.push_back(block);
    }
    std::vector<ThreadBlocks> threads;
    threads.reserve(by_number.size());
    for (auto& [number, thread] : by_number) {
        threads.push_back(std::move(thread));
    }
    return threads;
}

DecodeCounts decode(const TraceData& trace, const ThreadBlocks& thread,
                    const std::function<void(const Span&)>& visit) {
    // Spans are complete only when they end. To give them out by beginning without holding them
    // all, reorder within a window, and let a first pass find the few that outlast theirs.
    constexpr std::uint64_t window_spans = 4096;
    const auto outlasts = [](std::uint64_t index, std::uint64_t begun) {
        return index / window_spans != (begun - 1) / window_spans;
    };
    std::map<std::uint64_t, Span> lasting;
    const DecodeCounts counts = Pairing{
        trace, [&](std::uint64_t index, std::uint64_t begun, const Span& span) {
            if (outlasts(index, begun)) {
                lasting.emplace(index, span);
            }
        }}.run(thread);

    const std::uint64_t total = counts.ranges + counts.marks;
    std::vector<Span> window(std::min(total, window_spans));
    std::uint64_t given = 0;
    const auto give_until = [&](std::uint64_t stop) {
        for (; given < stop; ++given) {
            if (!lasting.empty() && lasting.begin()->first == given) {
                visit(lasting.extract(lasting.begin()).mapped());
            } else {
                visit(window[given % window_spans]);
            }
        }
    };
    Pairing{trace,
            [&](std::uint64_t index, std::uint64_t begun, const Span& span) {
                if (!outlasts(index, begun)) {
                    give_until(index - index % window_spans);
                    window[index % window_spans] = span;
                }
            }}
        .run(thread);
    give_until(total);
    return counts;
}

DecodeCounts count_spans(const TraceData& trace) {
    DecodeCounts counts;
    for (const ThreadBlocks& thread : threads_of(trace)) {
        counts += Pairing{trace, [](std::uint64_t, std::uint64_t, const Span&) {}}.run(thread);
    }
    return counts;
}

}  // namespace tare::detail
