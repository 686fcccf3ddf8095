#pragma once

#include <map>
#include <vector>

#include "profiler/analysis/call_describer.hpp"
#include "profiler/analysis/overview/overview.hpp"

namespace tare::detail {

/// Waits for the slowest calls that a survey has found of some names, and describes each with its
/// timeline.
class SlowCallCatcher {
public:
    /// Both must outlive this. finish() fills in `names`.
    SlowCallCatcher(const Survey& survey, std::vector<NameOverview>& names);

    void thread(const ThreadInfo& thread);

    void begin(NameId name, std::int64_t start_ns) {
        calls_.begin(name, start_ns >= next_start_ns_ && opens_wanted_call(name, start_ns));
    }
    void mark(const Span& mark) { calls_.mark(mark); }
    void end(const Span& range) {
        // Only the innermost timeline gets a range, so its cost does not grow with their number.
        if (!open_.empty()) {
            open_.back().timeline.add(calls_.depth() - 1 - open_.back().wanted->place.depth,
                                      calls_.name(), range);
            if (calls_.is_watched()) [[unlikely]] {
                close_wanted_call(range);
            }
        }
        calls_.end(range);
    }
    void async_span(NameId name, const Span& span, const ThreadInfo& began_on);
    void finish() &&;

    /// The thread's open calls.
    [[nodiscard]] const CallDescriber& calls() const { return calls_; }

private:
    struct Wanted {
        NameOverview* owner;
        CallPlace place;
        SlowCall call{};
        std::optional<CallTimeline> timeline{};  ///< Set once it has been caught.

        [[nodiscard]] bool is(NameId name, std::int64_t start_ns) const {
            return !timeline && owner->name == name && place.start_ns == start_ns;
        }
    };
    struct Open {
        Wanted* wanted;
        CallTimeline timeline;
    };

    bool opens_wanted_call(NameId name, std::int64_t start_ns);
    void close_wanted_call(const Span& range);
    void describe(Wanted& wanted, const Span& span, bool is_innermost, const ThreadInfo& thread);

    const Survey& survey_;
    CallDescriber calls_;
    std::vector<Wanted> wanted_;                         ///< By name, and then the slowest first.
    std::multimap<std::int64_t, Wanted*> asynchronous_;  ///< By start.
    // Of the present thread.
    ThreadInfo thread_;
    std::vector<Wanted*> ahead_;  ///< The latest start first.
    std::int64_t next_start_ns_ = 0;
    std::vector<Open> open_;
};

}  // namespace tare::detail
