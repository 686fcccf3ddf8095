#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/judge/ties.hpp"
#include "harness/report/family_tables.hpp"

namespace tare::harness {
namespace {

using Names = std::vector<std::string>;
using Sentences = std::vector<std::string>;

/// "a", "a and b", or "a, b and c".
std::string listed(const Names& names) {
    std::string text;
    for (std::size_t index = 0; index < names.size(); ++index) {
        text += index == 0 ? "" : (index + 1 == names.size() ? " and " : ", ");
        text += names[index];
    }
    return text;
}

std::string in_ns(double nanoseconds) { return format_figure(nanoseconds) + " ns"; }

std::string one(const std::string& unit) {
    return (unit.find_first_of("aeiou") == 0 ? "an " : "a ") + unit;
}

/// The contender that is cheapest, or ties with the cheapest, on the most scenarios. Among equals,
/// the one that costs least in all. Empty if there is no contender.
std::string best_variant(const FamilyTables& family) {
    std::map<std::string, std::pair<int, double>> scores;
    for (const Group& group : family.groups) {
        const std::vector<const Row*> rows = family.contenders(group);
        for (const Row* row : rows) {
            auto& [wins, saving_ns] = scores[row->variant];
            wins += are_tied(row->overhead, rows.front()->overhead) ? 1 : 0;
            saving_ns -= row->overhead.value;
        }
    }
    const auto best =
        std::ranges::max_element(scores, {}, [](const auto& score) { return score.second; });
    return best != scores.end() ? best->first : "";
}

/// How the best variant stands among the contenders on one scenario.
struct Standing {
    const Group* group;
    const Row* best;
    /// The cheapest, if it is told apart from the best.
    const Row* cheaper = nullptr;
    Names tied{};
    /// The cheapest of those that cost more.
    const Row* next = nullptr;
};

std::vector<Standing> standings_of(const FamilyTables& family, const std::string& variant) {
    std::vector<Standing> standings;
    for (const Group& group : family.groups) {
        const std::vector<const Row*> rows = family.contenders(group);
        const auto best = std::ranges::find(rows, variant, &Row::variant);
        if (best == rows.end()) {
            continue;
        }
        Standing& standing = standings.emplace_back(Standing{&group, *best});
        for (const Row* row : rows) {
            if (row != *best && are_tied(row->overhead, (*best)->overhead)) {
                standing.tied.push_back(row->variant);
            } else if (row != *best) {
                const bool is_cheaper = row->overhead.value < (*best)->overhead.value;
                const Row*& place = is_cheaper ? standing.cheaper : standing.next;
                place = place != nullptr ? place : row;
            }
        }
    }
    return standings;
}

std::string cost_of(const FamilyTables& family, const Standing& standing) {
    const double added_ns = standing.best->overhead.value;
    std::string cost =
        fmt::format("on {} it {} {} {}", standing.group->scenario, added_ns < 0 ? "saves" : "adds",
                    in_ns(std::abs(added_ns)), one(family.unit));
    if (are_tied(standing.best->overhead, {})) {
        return fmt::format("on {} it ties with {}", standing.group->scenario, family.baseline);
    }
    if (family.unit != units::range && family.unit != units::fresh_range) {
        return cost;
    }
    const Estimate ratio = floor_ratio_interval(standing.best->overhead, standing.best->counters,
                                                standing.group->floor_ns);
    return fmt::format("{}, {}× the floor (±{})", cost, format_figure(ratio.value),
                       format_figure(ratio.half_width()));
}

std::string lead_of(const Standing& standing) {
    if (standing.next == nullptr) {
        return {};
    }
    const Estimate& best = standing.best->overhead;
    const double more_ns = standing.next->overhead.value - best.value;
    const double share = more_ns / best.value;
    const std::string relative = share < 2
                                     ? fmt::format(" (+{:.0f}%)", 100 * share)
                                     : fmt::format(" ({}× as much)", format_figure(1 + share));
    return fmt::format(" The next, {}, costs {} more{}.", standing.next->variant, in_ns(more_ns),
                       best.low > 0 ? relative : "");
}

/// Where the best variant is not alone in being the cheapest.
std::string exceptions_to(const std::vector<Standing>& standings) {
    Names always = standings.front().tied;
    for (const Standing& standing : standings) {
        std::erase_if(always, [&](const std::string& name) {
            return std::ranges::count(standing.tied, name) == 0;
        });
    }
    std::ranges::sort(always);
    std::string text = always.empty()
                           ? ""
                           : fmt::format(" It ties with {}{}.", listed(always),
                                         standings.size() > 1 ? " on every scenario" : "");
    std::map<std::string, Names> scenarios_by_clause;
    for (Standing standing : standings) {
        std::ranges::sort(standing.tied);
        std::erase_if(standing.tied, [&](const std::string& name) {
            return std::ranges::binary_search(always, name);
        });
        if (standing.cheaper != nullptr) {
            scenarios_by_clause[standing.cheaper->variant + " is cheaper"].push_back(
                standing.group->scenario);
        } else if (!standing.tied.empty()) {
            scenarios_by_clause["It ties with " + listed(standing.tied)].push_back(
                standing.group->scenario);
        }
    }
    for (const auto& [clause, scenarios] : scenarios_by_clause) {
        text += fmt::format(" {} on {}.", clause, listed(scenarios));
    }
    return text;
}

void say_what_is_cheapest(const FamilyTables& family, const std::string& best,
                          Sentences& sentences) {
    const std::vector<Standing> standings = standings_of(family, best);
    auto shown = std::ranges::find(standings, &featured_group(family), &Standing::group);
    if (shown == standings.end() || shown->cheaper != nullptr) {
        shown = std::ranges::find(standings, nullptr, &Standing::cheaper);
        shown = shown != standings.end() ? shown : standings.begin();
    }
    if (family.contenders(*shown->group).size() == 1) {
        sentences.push_back(fmt::format("{}: {}.", best, cost_of(family, *shown)));
        return;
    }
    const auto alone = std::ranges::count_if(standings, [](const Standing& standing) {
        return standing.cheaper == nullptr && standing.tied.empty();
    });
    std::string where = fmt::format(" on {} of {} scenarios", alone, family.groups.size());
    if (alone == 0 || alone == std::ssize(family.groups)) {
        where = alone > 1 ? " on every scenario" : "";
    }
    const bool has_other_clocks = std::ranges::any_of(
        family.clocks, [](const auto& clock) { return !clock.second.times_short_ranges(); });
    sentences.push_back(fmt::format("{} is {}the cheapest{}{}: {}.{}", best,
                                    alone == 0 ? "among " : "",
                                    has_other_clocks ? " that can time short ranges" : "",
                                    (has_other_clocks && !where.empty() ? "," : "") + where,
                                    cost_of(family, *shown), lead_of(*shown)));
    sentences.back() += exceptions_to(standings);
}

bool always_tie(const FamilyTables& family, const std::string& a, const std::string& b) {
    return std::ranges::all_of(family.groups, [&](const Group& group) {
        const MarkedRow* const first = group.find(a);
        const MarkedRow* const second = group.find(b);
        return first != nullptr && second != nullptr &&
               are_tied(first->row->overhead, second->row->overhead);
    });
}

void say_what_else_ties(const FamilyTables& family, const std::string& best, Sentences& sentences) {
    constexpr std::size_t most_named = 20;
    std::vector<Names> sets;
    std::vector<const Row*> rows = family.contenders(featured_group(family));
    rows.resize(std::min(rows.size(), most_named));
    for (const Row* row : rows) {
        const auto set = std::ranges::find_if(sets, [&](const Names& names) {
            return std::ranges::all_of(names, [&](const std::string& name) {
                return always_tie(family, name, row->variant);
            });
        });
        (set != sets.end() ? *set : sets.emplace_back()).push_back(row->variant);
    }
    std::string sentence;
    for (Names& names : sets) {
        if (names.size() > 1 && std::ranges::count(names, best) == 0) {
            std::ranges::sort(names);
            sentence += sentence.empty()
                            ? fmt::format("{} tie{}.", listed(names),
                                          family.groups.size() > 1 ? " on every scenario" : "")
                            : fmt::format(" So do {}.", listed(names));
        }
    }
    if (!sentence.empty()) {
        sentences.push_back(sentence);
    }
}

/// For clocks whose profiles were not scored on several workloads.
void say_how_right_clocks_are(const FamilyTables& family, const std::string& best,
                              Sentences& sentences) {
    constexpr double notable_error = 0.25;
    if (const auto clock = family.clocks.find(best);
        clock != family.clocks.end() && std::abs(clock->second.error()) > notable_error) {
        sentences.push_back(fmt::format("But {} records {} of work as {}.", best,
                                        in_ns(clock->second.true_ns),
                                        in_ns(clock->second.recorded_ns)));
        // The cheapest that is clearly closer.
        for (const Row* row : family.contenders(featured_group(family))) {
            const auto other = family.clocks.find(row->variant);
            if (other != family.clocks.end() &&
                std::abs(other->second.error()) < std::abs(clock->second.error()) * 2 / 3) {
                sentences.back() +=
                    fmt::format(" For one range that short, {} is closer: it records {}.",
                                row->variant, in_ns(other->second.recorded_ns));
                break;
            }
        }
    }
    if (const auto clock = family.clocks.find(best);
        clock != family.clocks.end() && clock->second.misattributed_pct > 0) {
        sentences.push_back(
            fmt::format("This run scored only short ranges, of which {} misattributes {:.1f}%, so "
                        "it cannot say which clock is right.",
                        best, clock->second.misattributed_pct));
    }
}

}  // namespace

const Group& featured_group(const FamilyTables& family) {
    return *std::ranges::min_element(family.groups, {}, [](const Group& group) {
        return std::tuple{std::isnan(group.baseline_ns), group.scenario != "deep_wide",
                          group.scenario == "empty"};
    });
}

std::string outcome_of_checks(const FamilyTables& family) {
    double worst_total_pct = no_figure;
    double worst_p50_pct = no_figure;
    double worst_miss = no_figure;
    for (const Group& group : family.groups) {
        for (const MarkedRow& marked : group.rows) {
            const Row& row = *marked.row;
            if (row[counter::bound_ns] > 0) {
                worst_total_pct =
                    std::fmax(worst_total_pct, std::abs(row[counter::total_error_pct]));
                worst_p50_pct = std::fmax(worst_p50_pct, std::abs(row[counter::p50_error_pct]));
            }
            if (row[counter::known_ns] > 0) {
                worst_miss = std::fmax(worst_miss,
                                       std::abs(row.overhead.value / row[counter::known_ns] - 1));
            }
        }
    }
    if (!std::isnan(worst_total_pct)) {
        return fmt::format(
            "A corrected total is within {:.1f}% of the time with no profiler, and a corrected p50 "
            "within {:.1f}%.",
            worst_total_pct, worst_p50_pct);
    }
    return std::isnan(worst_miss)
               ? ""
               : fmt::format(
                     "Each known cost was found within {:.0f}%, the recorder's own included.",
                     std::ceil(100 * worst_miss));
}

std::vector<std::string> conclusions_of(const FamilyTables& family) {
    if (const std::string outcome = outcome_of_checks(family); !outcome.empty()) {
        return {outcome};
    }
    if (family.unit == units::profiled_range) {
        return accuracy_conclusions(family);
    }
    Sentences sentences = clock_recommendation(family, featured_group(family));
    if (const std::string best = best_variant(family); sentences.empty() && !best.empty()) {
        say_what_is_cheapest(family, best, sentences);
        say_what_else_ties(family, best, sentences);
        say_how_right_clocks_are(family, best, sentences);
    }
    std::ranges::move(coarse_clock_notes(family), std::back_inserter(sentences));
    return sentences;
}

}  // namespace tare::harness
