#include "profiler/analysis/overview/overview_plan.hpp"

#include <algorithm>
#include <numeric>

#include "profiler/base/plain_text.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

constexpr std::size_t main_lane_columns = 400;
constexpr std::size_t latency_columns = 160;

/// The first `most` of the numbers below `count`, by descending `key_of`.
std::vector<std::size_t> indexes_of_largest(std::size_t count, std::size_t most, auto key_of) {
    std::vector<std::size_t> indexes(count);
    std::iota(indexes.begin(), indexes.end(), 0);
    most = std::min(most, count);
    std::ranges::partial_sort(indexes, indexes.begin() + static_cast<std::ptrdiff_t>(most),
                              [&](std::size_t a, std::size_t b) {
                                  return std::pair{key_of(a), b} > std::pair{key_of(b), a};
                              });
    indexes.resize(most);
    return indexes;
}

/// Half are the summary's first rows. A quarter have the most time with all inside them, and a
/// quarter the largest spikes. Further rows fill what those leave.
std::vector<NameId> important_names(Survey& survey) {
    const std::vector<NameCalls>& all = survey.names;
    std::vector<NameId> names;
    const auto add = [&](std::size_t name, std::size_t most) {
        if (names.size() < most && name < all.size() && !all[name].slowest.empty() &&
            std::ranges::count(names, name) == 0) {
            names.push_back(static_cast<NameId>(name));
        }
    };
    const auto add_rows = [&](std::size_t most) {
        for (const SummaryRow& row : survey.summary.rows) {
            add(survey.tree->names().id_of(row.name), most);
        }
    };
    const auto add_largest = [&](auto key_of) {
        for (const std::size_t name :
             indexes_of_largest(all.size(), Overview::most_names / 4, [&](std::size_t index) {
                 return !all[index].slowest.empty() ? key_of(all[index]) : -1;
             })) {
            if (!all[name].slowest.empty() && key_of(all[name]) > 0) {
                add(name, Overview::most_names);
            }
        }
    };
    add_rows(Overview::most_names / 2);
    add_largest([](const NameCalls& name) { return name.sum_ns; });
    add_largest([](const NameCalls& name) { return name.spike_ns(); });
    add_rows(Overview::most_names);
    return names;
}

/// A device's lane has a number that means nothing to people.
std::string lane_title(const ThreadInfo& thread, bool is_of_transfers, bool names_process) {
    const std::string rank = names_process ? rank_of(thread, true) : "";
    return (thread.device && !thread.name.empty() ? thread.name : thread_title(thread, false)) +
           (is_of_transfers ? " copies" : "") + (rank.empty() ? "" : " of " + rank_title(rank));
}

void plan_lanes(const Survey& survey, OverviewPlan& plan) {
    struct Wish {
        const ThreadInfo* thread;
        bool is_of_transfers;
        std::int64_t busy_ns;
    };
    std::vector<Wish> wishes;
    for (const SurveyedThread& thread : survey.threads) {
        for (const Wish& wish : {Wish{&thread.info, false, thread.in_ranges_ns},
                                 Wish{&thread.info, true, thread.in_transfers_ns}}) {
            if (wish.busy_ns > 0 && !thread.is_sampled) {
                wishes.push_back(wish);
            }
        }
    }
    const std::vector<std::size_t> busiest =
        indexes_of_largest(wishes.size(), Overview::most_lanes,
                           [&](std::size_t wish) { return wishes[wish].busy_ns; });
    std::map<std::size_t, bool> is_main;
    for (const std::size_t wish : busiest) {
        is_main.emplace(wish, is_main.size() < Overview::most_main_lanes);
    }

    // The other lanes share a number of columns.
    constexpr std::size_t shared_columns = 50'000;
    Overview& overview = plan.overview;
    const TimeAxis coarse{overview.axis.from_ns(), overview.axis.to_ns(),
                          std::min(main_lane_columns, shared_columns / (busiest.size() + 1))};
    for (const auto& [wish, is_among_main] : is_main) {
        const auto& [thread, is_of_transfers, busy_ns] = wishes[wish];
        OverviewPlan::Lanes& lanes = plan.lanes[key_of(*thread)];
        (is_of_transfers ? lanes.of_transfers : lanes.of_ranges) = overview.lanes.size();
        overview.lanes.push_back(
            {lane_title(*thread, is_of_transfers, survey.facts.has_several_processes),
             is_among_main ? overview.axis : coarse, is_among_main ? 8U : 2U, is_among_main});
    }
    overview.lanes_left_out = wishes.size() - busiest.size();
}

}  // namespace

OverviewPlan plan_overview(Survey& survey) {
    const TraceFacts& facts = survey.facts;
    OverviewPlan plan{{{facts.cut_from_ns, facts.duration_ns, main_lane_columns}}};
    Overview& overview = plan.overview;
    plan_lanes(survey, plan);
    const std::vector<CounterRow>& counters = survey.summary.counters;
    std::vector<std::size_t> chosen =
        indexes_of_largest(counters.size(), Overview::most_counters,
                           [&](std::size_t counter) { return counters[counter].values; });
    std::ranges::sort(chosen);
    for (const std::size_t counter : chosen) {
        overview.counters.push_back({counters[counter].name, counters[counter].rank,
                                     std::vector<CounterTotals>(overview.axis.columns())});
    }
    for (const NameId name : important_names(survey)) {
        overview.names.push_back(
            {name, Latency{{facts.cut_from_ns, facts.duration_ns, latency_columns}}});
    }
    return plan;
}

}  // namespace tare::detail
