#include "profiler/trace/decode.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "profiler/record/events.hpp"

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
        for (const std::span<const Word> piece : thread.pieces) {
            for_each_event(piece, trace_.setup.decode_name,
                           [this](const Event& event) { apply(event); });
        }
        now_ns_ = std::max(now_ns_, trace_.timeline.duration_ns());
        abandon(open_.size());
        return counts_;
    }

private:
    void apply(const Event& event) {
        // Time stands still while a clock that stepped back catches up.
        now_ns_ = std::max(now_ns_, trace_.timeline.nanoseconds(event.ticks));
        if (ends_range(event.kind)) {
            end();
        }
        if (begins_range(event.kind)) {
            open(event.name);
            ++counts_.ranges;
        } else if (event.kind == Kind::mark) {
            open(event.name).is_mark = true;
            ++counts_.marks;
            close();
        } else if (event.kind == Kind::abandon) {
            abandon(event.value);
        } else if (event.kind == Kind::async_begin) {
            ++counts_.async_spans;
        } else if (!open_.empty()) {
            tag(open_.back().second, event);
        }
    }

    static void tag(Span& span, const Event& event) {
        if (event.kind == Kind::inputs) {
            span.inputs = event.payload;
        } else if (event.kind == Kind::note) {
            span.note = event.payload;
        } else if (event.kind == Kind::device) {
            span.device = event.payload;
        } else if (event.kind == Kind::forward || event.kind == Kind::backward) {
            span.link = LinkPayload::decode(event.payload);
            span.is_backward = event.kind == Kind::backward;
        }
    }

    [[nodiscard]] std::uint64_t begun() const { return counts_.ranges + counts_.marks; }

    Span& open(std::string_view name) {
        // In place: a copy would wait for the stores to the span that it copies.
        auto& [index, span] = open_.emplace_back();
        index = begun();
        span.name = name;
        span.start_ns = now_ns_;
        span.depth = static_cast<std::uint32_t>(open_.size() - 1);
        return span;
    }

    void close() {
        auto& [index, span] = open_.back();
        span.end_ns = now_ns_;
        on_close_(index, begun(), span);
        open_.pop_back();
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
    std::int64_t now_ns_ = 0;
};

/// What Pairing counts, without its spans.
void count(const Event& event, std::uint64_t& depth, DecodeCounts& counts) {
    if (ends_range(event.kind)) {
        depth > 0 ? --depth : ++counts.unmatched_ends;
    }
    if (begins_range(event.kind)) {
        ++depth;
        ++counts.ranges;
    } else if (event.kind == Kind::mark) {
        ++counts.marks;
    } else if (event.kind == Kind::abandon) {
        const std::uint64_t abandoned = std::min<std::uint64_t>(depth, event.value);
        depth -= abandoned;
        counts.unfinished += abandoned;
    }
}

}  // namespace

std::vector<ThreadBlocks> threads_of(const TraceData& trace) {
    std::map<std::uint32_t, ThreadBlocks> by_number;
    for (const Piece& piece : trace.pieces) {
        ThreadBlocks& thread = by_number[piece.thread.number];
        thread.identity = piece.thread;
        thread.pieces.push_back(piece.events);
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
    std::uint64_t window_spans = 512;
    const auto outlasts = [&](std::uint64_t index, std::uint64_t begun) {
        return (index ^ (begun - 1)) >= window_spans;
    };
    std::map<std::uint64_t, Span> lasting;
    DecodeCounts counts;
    // Under deep recursion they are not few, and a larger window takes less memory.
    for (bool too_many = true; too_many;) {
        window_spans *= 8;
        lasting.clear();
        too_many = false;
        counts = Pairing{
            trace, [&](std::uint64_t index, std::uint64_t begun, const Span& span) {
                if (outlasts(index, begun) && !too_many) {
                    lasting.emplace(index, span);
                    too_many = lasting.size() > std::max<std::uint64_t>(window_spans, 65'536);
                }
            }}.run(thread);
    }
    const std::uint64_t in_window = window_spans - 1;

    const std::uint64_t total = counts.ranges + counts.marks;
    std::vector<Span> window(std::min(total, window_spans));
    std::uint64_t given = 0;
    const auto give_until = [&](std::uint64_t stop) {
        for (; given < stop; ++given) {
            if (!lasting.empty() && lasting.begin()->first == given) {
                visit(lasting.extract(lasting.begin()).mapped());
            } else {
                visit(window[given & in_window]);
            }
        }
    };
    Pairing{trace,
            [&](std::uint64_t index, std::uint64_t begun, const Span& span) {
                if (!outlasts(index, begun)) {
                    give_until(index & ~in_window);
                    window[index & in_window] = span;
                }
            }}
        .run(thread);
    give_until(total);
    return counts;  // NOLINT(clang-analyzer-core.StackAddressEscape): it holds only numbers.
}

DecodeCounts count_spans(const TraceData& trace, std::optional<std::uint32_t> only) {
    DecodeCounts counts;
    for (const ThreadBlocks& thread : threads_of(trace)) {
        if (only && only != thread.identity.number) {
            continue;
        }
        std::uint64_t depth = 0;
        for (const std::span<const Word> piece : thread.pieces) {
            for_each_event(piece, trace.setup.decode_name,
                           [&](const Event& event) { count(event, depth, counts); });
        }
        counts.unfinished += depth;
    }
    return counts;
}

}  // namespace tare::detail
