#include "profiler/model/slow_call_keeper.hpp"

#include "profiler/model/viewer_events.hpp"

namespace tare::detail {
namespace {

ThreadInfo with_totals(ThreadInfo thread) {
    thread.has_totals = !thread.repeats_host;
    return thread;
}

}  // namespace

SlowCallKeeper::Thread& SlowCallKeeper::state_of(const ThreadInfo& thread) {
    const std::pair key{thread.process, thread.number};
    const auto known = threads_.find(key);
    return (known != threads_.end()
                ? known
                : threads_.emplace(key, Thread{thread, CallTallier{names_}}).first)
        ->second;
}

void SlowCallKeeper::thread(const ThreadInfo& thread) {
    present_ = &state_of(thread);
    present_->info = thread;
    next_.thread(with_totals(thread));
}

[[gnu::always_inline]] inline void SlowCallKeeper::hold_or_pass_on(
    void (TraceVisitor::*tell)(const Span&), const Span& span, std::int64_t now_ns) {
    Thread& own = *present_;
    if (own.is_kept) {
        Span shallower = span;
        shallower.depth -= static_cast<std::uint32_t>(own.call_depth - 1);
        (next_.*tell)(shallower);
        return;
    }
    (own.held.*tell)(span);
    keep_if_slow(now_ns);
}

void SlowCallKeeper::hold_or_pass_on(const BareEvents& bare, std::size_t depth) {
    Thread& own = *present_;
    own.held.bare_events(bare);
    if (own.is_kept) {
        own.held.replay(next_, depth);
        own.held.clear();
    } else {
        keep_if_slow(bare.events.back().at_ns);
    }
}

void SlowCallKeeper::keep_if_slow(std::int64_t now_ns) {
    Thread& own = *present_;
    if (now_ns - own.call_start_ns >= least_ns_ || own.held.size() > most_held_events) {
        own.is_kept = true;
        own.held.replay(next_);
        own.held = {};
    }
}

void SlowCallKeeper::end_call() {
    present_->call_depth = 0;
    present_->is_kept = false;
    present_->held.clear();
}

void SlowCallKeeper::bare_events(const BareEvents& bare) {
    Thread& own = *present_;
    std::size_t depth = own.tallier.open().size();
    // A call that was open before the batch outlasts it.
    const std::size_t depth_in_call = own.call_depth > 0 ? depth + 1 - own.call_depth : 0;
    std::size_t first_in_call = 0;
    for (std::size_t index = 0; index < bare.events.size(); ++index) {
        const BareEvents::Event& event = bare.events[index];
        if (event.name != 0) {
            if (event.name >= bare_names_.size() || bare_names_[event.name] == 0) [[unlikely]] {
                grown_to(bare_names_, event.name) = names_.id_of(bare.text_of(event.name));
            }
            if (++depth; own.call_depth == 0 && bare_names_[event.name] == wanted_) {
                own.call_depth = depth;
                own.call_start_ns = event.at_ns;
                first_in_call = index;
            }
        } else if (depth-- == own.call_depth) {
            if (event.at_ns - own.call_start_ns >= least_ns_) {
                hold_or_pass_on(
                    {bare.events.subspan(first_in_call, index + 1 - first_in_call), bare.text_of},
                    0);
            }
            end_call();
        }
    }
    if (own.call_depth > 0) {
        hold_or_pass_on({bare.events.subspan(first_in_call), bare.text_of}, depth_in_call);
    }
    own.tallier.add(bare.events, bare_names_);
}

void SlowCallKeeper::begin(const Span& range) {
    Thread& own = *present_;
    const NameId name = names_.id_of(range);
    own.tallier.begin(name);
    if (own.call_depth == 0 && name == wanted_) {
        own.call_depth = own.tallier.open().size();
        own.call_start_ns = range.start_ns;
    }
    if (own.call_depth > 0) {
        hold_or_pass_on(&TraceVisitor::begin, range, range.start_ns);
    }
}

void SlowCallKeeper::end(const Span& range) {
    Thread& own = *present_;
    if (own.call_depth > 0) {
        hold_or_pass_on(&TraceVisitor::end, range, range.end_ns);
    }
    if (own.call_depth == own.tallier.open().size()) {
        end_call();
    }
    own.tallier.end(range);
}

void SlowCallKeeper::mark(const Span& mark) {
    if (mark.is_counter) {
        present_->tallier.add_counter(mark);
    }
    if (present_->call_depth > 0) {
        hold_or_pass_on(&TraceVisitor::mark, mark, mark.start_ns);
    }
}

void SlowCallKeeper::viewer_event(const Span& event) {
    if (is_metadata(event)) {
        next_.viewer_event(event);
    }
}

void SlowCallKeeper::async_span(const Span& span, const ThreadInfo& began_on) {
    const NameId name = names_.id_of(span);
    state_of(began_on).tallier.add_asynchronous(name, span);
    if (name == wanted_ && span.end_ns - span.start_ns >= least_ns_) {
        next_.async_span(span, with_totals(began_on));
    }
}

void SlowCallKeeper::call_totals(const CallTotals& totals, const ThreadInfo& thread) {
    next_.call_totals(totals, thread);
}

void SlowCallKeeper::finish() {
    for (const auto& [key, thread] : threads_) {
        // A thread that came with totals has passed them on, and they cover more than its spans.
        if (!thread.info.has_totals && !thread.info.repeats_host) {
            next_.call_totals(thread.tallier.totals(), with_totals(thread.info));
        }
    }
}

}  // namespace tare::detail
