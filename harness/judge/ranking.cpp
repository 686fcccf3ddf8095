#include "harness/judge/ranking.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/judge/overhead_change.hpp"
#include "harness/judge/ties.hpp"

namespace tare::harness {
namespace {

/// Empty if the table has not measured it.
std::string reference_of(const FamilyTables& family, const Group& group,
                         const std::string& against) {
    const MarkedRow* const asked = group.find(against);
    if (!against.empty() && against != family.baseline &&
        (asked == nullptr || !asked->row->is_measured())) {
        return {};
    }
    if (!against.empty() && family.times_short_ranges(against)) {
        return against;
    }
    const std::vector<const Row*> contenders = family.contenders(group);
    return contenders.empty() ? family.baseline : contenders.front()->variant;
}

/// The interval excludes zero exactly if the two rows do not tie.
void compare_with(const Estimate& reference, double threshold, RankedRow& ranked) {
    const Row& row = *ranked.marked.row;
    const Estimate own = ranked.is_reference() ? Estimate{} : row.overhead;
    const Estimate other = ranked.is_reference() ? Estimate{} : reference;
    const Estimate difference{own.value - other.value, own.low - other.high, own.high - other.low};
    const OverheadScale scale = scale_of(row, reference.value);
    const Estimate share{difference.value / scale.overhead_ns, difference.low / scale.overhead_ns,
                         difference.high / scale.overhead_ns};
    ranked.verdict = verdict_of(share, threshold);
    ranked.difference_ns = difference;
    ranked.is_against_nothing = reference.value < scale.overhead_ns;
    ranked.change = {share, ranked.verdict,
                     ranked.is_reference() ? 0 : std::max(threshold, share.half_width())};
}

void give_ranks(std::vector<RankedRow>& rows) {
    const auto overhead = [&](std::size_t index) { return rows[index].marked.row->overhead; };
    std::ranges::stable_sort(
        rows, {}, [](const RankedRow& ranked) { return ranked.marked.row->overhead.value; });
    const auto at_baseline = std::ranges::count_if(
        rows, [](const RankedRow& ranked) { return ranked.marked.ties_with_baseline(); });
    for (std::size_t leader = 0, index = 0; index < rows.size(); ++index) {
        leader = are_tied(overhead(index), overhead(leader)) ? leader : index;
        rows[index].rank = static_cast<int>(leader) + 1;
        const std::string& ties = rows[index].marked.ties;
        rows[index].is_tied = ties == "~" ? at_baseline > 1 : !ties.empty();
    }
}

Ranking rank(const FamilyTables& family, const Group& group, const std::string& reference,
             double threshold) {
    // Every row took turns with the baseline, so beside them the baseline's overhead is exactly 0.
    const Estimate against =
        reference == family.baseline ? Estimate{} : group.find(reference)->row->overhead;
    Ranking ranking{group.family, group.scenario, reference, {}};
    std::vector<RankedRow> unranked;
    for (const MarkedRow& marked : group.rows) {
        const Row& row = *marked.row;
        RankedRow ranked{
            .marked = marked,
            .reference = reference,
            .floor_ratio = floor_ratio_interval(row.overhead, row.counters, group.floor_ns),
            .note = row.reason};
        if (row.is_measured() && family.times_short_ranges(row.variant)) {
            compare_with(against, threshold, ranked);
            ranking.rows.push_back(std::move(ranked));
            continue;
        }
        ranked.verdict = row.status == Status::failed ? Verdict::failed : Verdict::not_comparable;
        ranked.note = row.is_measured() ? "cannot time short ranges" : row.reason;
        unranked.push_back(std::move(ranked));
    }
    give_ranks(ranking.rows);
    ranking.rows.insert(ranking.rows.end(), unranked.begin(), unranked.end());
    return ranking;
}

void withhold_verdicts(Ranking& ranking) {
    for (RankedRow& ranked : ranking.rows) {
        if (ranked.change) {
            ranked.verdict = ranked.change->verdict = Verdict::not_comparable;
            ranked.note = "a self-check failed";
        }
    }
}

bool is_newcomer(const ComparedRow& row) {
    return row.verdict == Verdict::added && row.metric == counter::overhead_ns.name;
}

}  // namespace

std::vector<Ranking> rank_variants(const Judgement& judgement, const std::string& against,
                                   double threshold) {
    std::vector<Ranking> rankings;
    for (const FamilyTables& family : judgement.families) {
        for (const Group& group : family.groups) {
            if (const std::string reference = reference_of(family, group, against);
                !reference.empty()) {
                rankings.push_back(rank(family, group, reference, threshold));
            }
        }
    }
    if (rankings.empty()) {
        throw std::runtime_error{
            fmt::format("--against {}: the run has measured no such variant", against)};
    }
    if (judgement.is_distrusted) {
        std::ranges::for_each(rankings, withhold_verdicts);
    }
    return rankings;
}

bool has_newcomers(const Comparison& comparison) {
    return std::ranges::any_of(comparison.rows, is_newcomer);
}

std::vector<Ranking> rank_newcomers(const Judgement& next, const Comparison& comparison,
                                    double threshold) {
    std::set<std::string> added;
    for (const ComparedRow& row : comparison.rows) {
        if (is_newcomer(row)) {
            added.insert(row.benchmark);
        }
    }
    if (added.empty()) {
        return {};
    }
    std::vector<Ranking> rankings = rank_variants(next, "", threshold);
    std::erase_if(rankings, [&](const Ranking& ranking) {
        return std::ranges::none_of(ranking.rows, [&](const RankedRow& ranked) {
            return added.contains(ranked.marked.row->name);
        });
    });
    return rankings;
}

}  // namespace tare::harness
