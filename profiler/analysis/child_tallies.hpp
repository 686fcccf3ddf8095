#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "profiler/analysis/slowest.hpp"
#include "profiler/model/plain_names.hpp"

namespace tare::detail {

/// The children of the open calls, by name. Each call's lie above those of the calls around it.
class ChildTallies {
public:
    [[nodiscard]] std::size_t size() const { return tallies_.size(); }

    /// For the innermost call, whose tallies begin at `first`.
    void add(std::size_t first, NameId name, std::int64_t length_ns) {
        std::size_t& end = grown_to(ends_, name);
        if (end <= first) {
            tallies_.push_back({name, std::exchange(end, tallies_.size() + 1)});
        }
        ++tallies_[end - 1].calls;
        add_to(tallies_[end - 1].total_ns, length_ns);
    }

    [[nodiscard]] std::vector<ChildCalls> longest(std::size_t first,
                                                  const PlainNames& names) const {
        const std::span all = std::span{tallies_}.subspan(first);
        std::vector<Tally> chosen(std::min(all.size(), SlowCall::most_children));
        std::ranges::partial_sort_copy(all, chosen, std::ranges::greater{}, &Tally::total_ns,
                                       &Tally::total_ns);
        std::vector<ChildCalls> children;
        children.reserve(chosen.size());
        for (const Tally& tally : chosen) {
            children.push_back({std::string{names[tally.name]}, tally.calls,
                                std::max<std::int64_t>(0, tally.total_ns)});
        }
        return children;
    }

    /// What was taken off the children beyond their length, where a name's sum is below zero.
    [[nodiscard]] std::int64_t excess_ns(std::size_t first) const {
        std::int64_t sum_ns = 0;
        for (const Tally& tally : std::span{tallies_}.subspan(first)) {
            take_from(sum_ns, std::min<std::int64_t>(tally.total_ns, 0));
        }
        return sum_ns;
    }

    void forget_from(std::size_t first) {
        for (; tallies_.size() > first; tallies_.pop_back()) {
            ends_[tallies_.back().name] = tallies_.back().earlier_end;
        }
    }

private:
    struct Tally {
        NameId name = 0;
        std::size_t earlier_end = 0;
        std::uint64_t calls = 0;
        std::int64_t total_ns = 0;
    };

    std::vector<Tally> tallies_;
    /// By name: one past the place of its latest tally, or 0.
    std::vector<std::size_t> ends_;
};

}  // namespace tare::detail
