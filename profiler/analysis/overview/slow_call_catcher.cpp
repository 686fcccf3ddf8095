#include "profiler/analysis/overview/slow_call_catcher.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

namespace tare::detail {

SlowCallCatcher::SlowCallCatcher(const Survey& survey, std::vector<NameOverview>& names)
    : survey_{survey}, calls_{survey.tree->names(), survey.facts, survey.raw} {
    for (NameOverview& name : names) {
        for (const CallPlace& place : survey.names[name.name].slowest) {
            wanted_.push_back({&name, place});
        }
    }
    for (Wanted& wanted : wanted_) {
        if (wanted.place.thread == CallPlace::asynchronous) {
            asynchronous_.emplace(wanted.place.start_ns, &wanted);
        }
    }
}

void SlowCallCatcher::thread(const ThreadInfo& thread) {
    thread_ = thread;
    ahead_.clear();
    for (Wanted& wanted : wanted_) {
        if (wanted.place.thread != CallPlace::asynchronous &&
            key_of(survey_.threads[wanted.place.thread].info) == key_of(thread)) {
            ahead_.push_back(&wanted);
        }
    }
    // Of the calls that begin together at one depth, all but the last have no length.
    std::ranges::sort(ahead_, std::greater{}, [](const Wanted* wanted) {
        return std::pair{wanted->place.start_ns, wanted->place.end_ns};
    });
    next_start_ns_ = std::numeric_limits<std::int64_t>::min();
}

bool SlowCallCatcher::opens_wanted_call(NameId name, std::int64_t start_ns) {
    while (!ahead_.empty() &&
           (ahead_.back()->timeline || ahead_.back()->place.start_ns < start_ns)) {
        ahead_.pop_back();
    }
    next_start_ns_ =
        ahead_.empty() ? std::numeric_limits<std::int64_t>::max() : ahead_.back()->place.start_ns;
    for (Wanted* const wanted : std::views::reverse(ahead_)) {
        const CallPlace& place = wanted->place;
        if (place.start_ns > start_ns) {
            break;
        }
        if (wanted->is(name, start_ns) && place.depth == calls_.depth()) {
            open_.push_back({wanted, CallTimeline{place.end_ns - place.start_ns}});
            return true;
        }
    }
    return false;
}

void SlowCallCatcher::close_wanted_call(const Span& range) {
    Open call = std::move(open_.back());
    open_.pop_back();
    if (!open_.empty()) {
        open_.back().timeline.add(call.wanted->place.depth - open_.back().wanted->place.depth,
                                  call.timeline);
    }
    // It may be a call of no length, which only began together with the wanted one.
    if (range.end_ns >= call.wanted->place.end_ns) {
        describe(*call.wanted, range, !range.ended_early, thread_);
        call.wanted->timeline = std::move(call.timeline);
    }
}

void SlowCallCatcher::async_span(NameId name, const Span& span, const ThreadInfo& began_on) {
    const auto [first, last] = asynchronous_.equal_range(span.start_ns);
    for (const auto& [start_ns, wanted] : std::ranges::subrange{first, last}) {
        if (wanted->is(name, start_ns) && wanted->place.end_ns == span.end_ns) {
            describe(*wanted, span, false, began_on);
            wanted->timeline.emplace(span.end_ns - start_ns).add(0, name, span);
            return;
        }
    }
}

void SlowCallCatcher::describe(Wanted& wanted, const Span& span, bool is_innermost,
                               const ThreadInfo& thread) {
    calls_.set_times(wanted.call, span, is_innermost);
    calls_.describe(wanted.call, span, is_innermost, thread);
}

void SlowCallCatcher::finish() && {
    const auto blocks_within = [&](std::size_t most_each) {
        std::size_t blocks = 0;
        for (const Wanted& wanted : wanted_) {
            blocks += wanted.timeline ? std::min(most_each, wanted.timeline->blocks()) : 0;
        }
        return blocks;
    };
    std::size_t most_each = CallTimeline::most_blocks;
    while (blocks_within(most_each) > Overview::most_timeline_blocks) {
        most_each = most_each * 7 / 8;
    }
    // A program that is still recording may have overwritten a call since the survey.
    for (auto& [owner, place, call, timeline] : wanted_) {
        if (timeline) {
            timeline->shrink_to(most_each);
            owner->timelines.push_back(std::move(*timeline));
            owner->slowest.facts.kept_slow = survey_.facts.kept_slow;
            owner->slowest.calls.push_back(std::move(call));
            owner->slowest.call_count =
                std::max<std::uint64_t>(1, survey_.names[owner->name].calls);
            owner->slowest.total_ns = survey_.names[owner->name].sum_ns;
        }
    }
}

}  // namespace tare::detail
