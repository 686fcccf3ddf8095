#include "harness/peers/standings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "harness/judge/ties.hpp"
#include "harness/peers/job.hpp"

namespace tare::harness {
namespace {

using RoundFigure = std::function<double(const Round&)>;

Uncertain over_rounds(const Entrant& entrant, const RoundFigure& figure_of) {
    std::vector<double> values(entrant.rounds.size());
    std::ranges::transform(entrant.rounds, values.begin(), figure_of);
    // One disturbed process at each end is left out, if that leaves three.
    const std::size_t cut = values.size() < 5 ? 0 : values.size() / 5;
    return uncertain_trimmed_mean(std::move(values), cut);
}

/// With the allowance that the suite's own tables make for layout and for a neighbour on the core.
Estimate interval_of(const Uncertain& cost_ns, const Counters& pass) {
    Counters counters = pass;
    counters[counter::overhead_ns] = cost_ns.value;
    return stated_interval(cost_ns, table_allowance_ns(counters));
}

/// All that the pass's processes took, but for the loops that were timed.
double untimed_cpu_ns(const Counters& pass) {
    return pass.at(figure::all_cpu_ns) - pass.at(figure::timed_cpu_ns);
}

double elsewhere_ns(const Round& round) {
    return (untimed_cpu_ns(round.empty) - untimed_cpu_ns(round.idle)) /
           round.empty.at(counter::ranges);
}

/// Says how many ranges its output lacks or has to spare, if any.
std::string miscount_of(const Entrant& entrant) {
    double made = 0;
    double lost = 0;
    double extra = 0;
    for (const Round& round : entrant.rounds) {
        std::vector passes{&round.empty, &round.deep_wide, &round.tails, &round.accuracy.figures,
                           &round.memory.figures};
        for (const auto& [name, pass] : round.more) {
            if (name != "off") {
                passes.push_back(&pass);
            }
        }
        for (const Counters* pass : passes) {
            const double missing = pass->at(counter::ranges) - value_of(*pass, {figure::recorded});
            made += pass->at(counter::ranges);
            lost += std::fmax(0, missing);
            extra += std::fmax(0, -missing);
        }
    }
    if (lost > 0) {
        return fmt::format("it lost {:.0f} of {:.0f} ranges", lost, made);
    }
    return extra > 0 ? fmt::format("its output has {:.0f} ranges more than the {:.0f} that ran",
                                   extra, made)
                     : "";
}

Misattribution misattribution_of(const Entrant& entrant, PassResult Round::* pass) {
    Attribution attribution;
    for (const Round& round : entrant.rounds) {
        attribution.append((round.*pass).attribution);
    }
    Counters scores;
    attribution.add_to(scores);
    return {value_of(scores, counter::misattributed_pct),
            value_of(scores, counter::truth_error_pct)};
}

void add_shares(const Entrant& entrant, LeaderboardRow& row) {
    const auto percent_of = [](double added_ns, const Counters& pass) {
        return 100 * added_ns / pass.at(counter::baseline_ns);
    };
    const auto delay_pct = [&](const Counters& pass) {
        return percent_of(pass.at(counter::overhead_ns) * pass.at(counter::ranges), pass);
    };
    const auto over_passes = [&](const std::function<double(const SharePasses&)>& figure_of) {
        return stated_interval(
            over_rounds(entrant, [&](const Round& round) { return figure_of(round.share); }), 0);
    };
    row.share_pct = over_passes([&](const SharePasses& passes) {
        const Counters& pass = passes.spare_core;
        return delay_pct(pass) +
               percent_of(untimed_cpu_ns(pass) - untimed_cpu_ns(passes.idle), pass);
    });
    row.thread_share_pct =
        over_passes([&](const SharePasses& passes) { return delay_pct(passes.spare_core); }).value;
    row.one_core_share_pct =
        over_passes([&](const SharePasses& passes) { return delay_pct(passes.one_core); });
    row.samples_per_second =
        over_passes([](const SharePasses& passes) {
            const Counters& pass = passes.spare_core;
            return 1e9 * pass.at(figure::samples) / pass.at(counter::baseline_ns);
        }).value;
}

LeaderboardRow standing_of(const Entrant& entrant, double floor_ns) {
    LeaderboardRow row{entrant.name, entrant.description,
                       entrant.problem.empty() ? miscount_of(entrant) : entrant.problem};
    if (!row.problem.empty()) {
        return row;
    }
    const auto thread_ns = [&](const Counters& pass) {
        return pass.at(counter::overhead_ns) * floor_ns / pass.at(counter::floor_ns);
    };
    const auto typical = [&](const RoundFigure& figure_of) {
        return over_rounds(entrant, figure_of).value;
    };
    const Round& first = entrant.rounds.front();
    row.all = interval_of(over_rounds(entrant,
                                      [&](const Round& round) {
                                          return thread_ns(round.empty) + elsewhere_ns(round);
                                      }),
                          first.empty);
    row.thread_ns = typical([&](const Round& round) { return thread_ns(round.empty); });
    row.elsewhere_ns = row.all.value - row.thread_ns;
    row.deep_wide = interval_of(
        over_rounds(entrant, [&](const Round& round) { return thread_ns(round.deep_wide); }),
        first.deep_wide);
    row.p999_ns =
        typical([](const Round& round) { return round.tails.at(counter::range_p999_ns); });
    row.p99999_ns = stated_interval(
        over_rounds(entrant,
                    [](const Round& round) { return round.tails.at(counter::range_p99999_ns); }),
        0);
    row.ranges = first.empty.at(counter::ranges);
    row.peak_bytes =
        typical([](const Round& round) { return round.empty.at(counter::peak_bytes); });
    row.bytes_per_range =
        typical([](const Round& round) { return round.empty.at(figure::written_bytes); }) /
        row.ranges;
    row.is_counted = first.empty.contains(figure::recorded);

    row.on_short = misattribution_of(entrant, &Round::accuracy);
    row.on_memory = misattribution_of(entrant, &Round::memory);

    row.first_range_ns =
        typical([](const Round& round) { return round.tails.at(counter::first_range_ns); });
    const auto typical_in = [&](const char* pass,
                                const std::function<double(const Counters&)>& figure_of) {
        return first.more.contains(pass)
                   ? typical([&](const Round& round) { return figure_of(round.more.at(pass)); })
                   : no_figure;
    };
    row.off_ns = typical_in("off", thread_ns);
    row.shapes_ns = typical_in("shapes", thread_ns);
    row.save_ns = typical_in("save", [](const Counters& pass) {
        return pass.at(figure::save_ns) / pass.at(counter::ranges);
    });
    row.save_bytes =
        typical_in("save", [](const Counters& pass) { return pass.at(figure::save_bytes); });
    if (!first.share.spare_core.empty()) {
        add_shares(entrant, row);
    }
    return row;
}

}  // namespace

Standings rank_entrants(const std::vector<Entrant>& entrants) {
    std::vector<double> floors;
    for (const Entrant& entrant : entrants) {
        for (const Round& round : entrant.rounds) {
            floors.push_back(round.empty.at(counter::floor_ns));
        }
    }
    Standings standings{{}, floors.empty() ? no_figure : median(floors)};
    for (const Entrant& entrant : entrants) {
        standings.rows.push_back(standing_of(entrant, standings.floor_ns));
    }
    std::ranges::stable_sort(standings.rows, {}, [](const LeaderboardRow& row) {
        return std::pair{!row.problem.empty(), row.all.value};
    });
    return standings;
}

}  // namespace tare::harness
