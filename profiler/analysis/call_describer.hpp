#pragma once

#include <vector>

#include "profiler/analysis/child_tallies.hpp"
#include "profiler/analysis/slowest.hpp"
#include "profiler/model/function_rows.hpp"

namespace tare::detail {

/// The length of a call, which may be below zero once it is corrected.
inline std::int64_t length_of(const Span& call, bool raw) {
    return raw ? call.end_ns - call.start_ns : call.corrected_ns();
}

/// Follows a thread's open calls, and can say what lay around and inside those that are watched.
class CallDescriber {
public:
    /// `names` must outlive this.
    CallDescriber(const PlainNames& names, const TraceFacts& facts, bool raw)
        : names_{names},
          raw_{raw},
          names_process_{facts.has_several_processes},
          has_usage_{facts.has_usage} {}

    void begin(NameId name, bool is_watched) {
        Open& call = open_.emplace_back();
        call.name = name;
        call.is_watched = is_watched;
        if (is_watched) {
            watched_.push_back({children_.size()});
        }
    }

    void mark(const Span& mark) {
        if (mark.is_function_sample && !watched_.empty()) {
            watched_.back().functions.add(mark);
        }
    }

    void end(const Span& range) {
        const Open& call = open_.back();
        if (call.is_watched) {
            stop_watching();
        }
        if (open_.size() > 1) {
            Open& parent = open_.end()[-2];
            const std::int64_t length_ns = length_of(range, raw_);
            add_to(parent.in_children_ns, range.ended_early ? call.in_children_ns : length_ns);
            parent.descendants += 1 + call.descendants;
            if (parent.is_watched) {
                children_.add(watched_.back().first_child, call.name, length_ns);
            }
        }
        open_.pop_back();
    }

    [[nodiscard]] std::size_t depth() const { return open_.size(); }
    // Of the innermost open call.
    [[nodiscard]] NameId name() const { return open_.back().name; }
    [[nodiscard]] bool is_watched() const { return open_.back().is_watched; }

    // If `is_innermost`, the span is the innermost call, which is watched and about to end.
    // Otherwise it is asynchronous, and has no self time, parents or children.

    /// Sets only the times, which suffice to rank a call.
    void set_times(SlowCall& call, const Span& span, bool is_innermost) const;
    /// Sets the rest, apart from the shape and the other threads.
    void describe(SlowCall& call, const Span& span, bool is_innermost,
                  const ThreadInfo& thread) const;

private:
    struct Open {
        NameId name = 0;
        bool is_watched = false;
        std::int64_t in_children_ns = 0;
        std::uint64_t descendants = 0;
    };
    struct Watched {
        std::size_t first_child;
        FunctionRows functions{};
    };

    void stop_watching();

    const PlainNames& names_;
    bool raw_;
    bool names_process_;
    bool has_usage_;
    std::vector<Open> open_;
    std::vector<Watched> watched_;  ///< For each open call that is.
    ChildTallies children_;
};

}  // namespace tare::detail
