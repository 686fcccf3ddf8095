#include "harness/live/sustained_batch.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "harness/judge/pooling.hpp"
#include "harness/judge/sustained.hpp"
#include "harness/stats/bursts.hpp"

namespace tare::harness {
namespace {

const Row* measured_row(const std::vector<Row>& rows, const std::string& name) {
    const auto found = std::ranges::find(rows, name, &Row::name);
    return found != rows.end() && found->is_measured() ? &*found : nullptr;
}

/// How much longer a run must be to do as much work in a slow spell as in a fast one.
double allowance_for_slow_spells(const Row& row) {
    constexpr double most = 1.6;
    std::vector<double> times;
    for (const Reading& reading : read_metric({"real_time"}, row)) {
        times.push_back(reading.plain);
    }
    std::ranges::sort(times);
    const std::size_t tenth = times.size() / 10;
    return times.empty() || has_overhead(row.counters) || !(times[tenth] > 0)
               ? 1
               : std::min(most, times[times.size() - 1 - tenth] / times[tenth]);
}

}  // namespace

SustainedBatch::SustainedBatch(Batch& brief) : brief_{brief}, first_seconds_{sustained_seconds} {
    const std::array rows{pool_rows(brief.results(0)), pool_rows(brief.results(1))};
    for (const std::string& name : brief.names()) {
        const Row* const base = measured_row(rows[0], name);
        const Row* const next = measured_row(rows[1], name);
        if (base != nullptr && next != nullptr &&
            std::fmin(unbroken_ns(*base), unbroken_ns(*next)) < 1e9 * sustained_seconds) {
            names_.push_back(name);
            first_seconds_ =
                std::max(first_seconds_, sustained_seconds * allowance_for_slow_spells(*base));
        }
    }
}

bool SustainedBatch::wants_a_pair() const {
    return !names_.empty() && (pairs() < runs_for_bursts || wants_an_extra_pair());
}

bool SustainedBatch::wants_an_extra_pair() const {
    return pairs() == runs_for_bursts && is_rough_ && is_pressing() &&
           (is_steady_[0] || is_steady_[1]);
}

SustainedBatch::Lengths SustainedBatch::least_lengths() const {
    // Runs of one length would all hold the same number of bursts, and hide the error in that. A
    // side that seems steady has its longer run at once, in case its first fell just short of one.
    constexpr std::array<double, runs_for_bursts + 1> with_bursts{1, 0.75, 0.9, 1.3, 5};
    constexpr std::array<double, runs_for_bursts + 1> steady{1, 1.3, 0.75, 0.75, 1.3};
    const auto length_of = [&](std::size_t side) {
        return first_seconds_ * (is_steady_.at(side) ? steady : with_bursts).at(pairs());
    };
    return {length_of(0), length_of(1)};
}

/// Google Benchmark calls a benchmark afresh for each run, and so a run may lack the last of its
/// bursts. One long run lacks fewer than several short ones, so it gets all the time to spare.
SustainedBatch::Lengths SustainedBatch::lengths_within(double seconds) const {
    constexpr double longest = 4;
    Lengths lengths = least_lengths();
    if (pairs() + 1 == runs_for_bursts) {
        const Lengths shares{is_steady_[0] ? 0.0 : 1.0, is_steady_[1] ? 0.0 : 1.0};
        const double spare = std::max(0.0, seconds - least_cost()) / cost_of(shares);
        for (const std::size_t side : {0U, 1U}) {
            lengths.at(side) = std::min(longest, lengths.at(side) + shares.at(side) * spare);
        }
    }
    return lengths;
}

double SustainedBatch::cost_of(const Lengths& lengths) const {
    return stretch_ * (lengths[0] + lengths[1]) * static_cast<double>(names_.size());
}

bool SustainedBatch::is_pressing() const {
    // A neighbour on the core often puts both sides a tenth off, and less often only one.
    constexpr double one_sided_in_one_run = 1.6;
    constexpr double on_both_sides = 4;
    return one_sided_ * std::sqrt(pairs()) > one_sided_in_one_run || disagreement_ > on_both_sides;
}

bool SustainedBatch::is_worth_an_overrun() const {
    constexpr double least_tolerances = 4;
    return one_sided_ > least_tolerances || wants_an_extra_pair();
}

Task SustainedBatch::task_for(const Programs& programs, double seconds) const {
    constexpr double patience = 4;
    const double brief_pair_seconds =
        brief_.seconds / static_cast<double>(brief_.results(1).size());
    Task task{.names = names_,
              .most_seconds = patience * (cost_of({seconds, 0}) + brief_pair_seconds),
              .turns = TurnTerms{.cpu = sched_getcpu(), .sustained_seconds = seconds},
              .is_sustained = true};
    if (!programs[1].is_known_as_ours()) {
        task.min_seconds = seconds;
    }
    return task;
}

double SustainedBatch::run_pair(Programs& programs, double most_seconds, std::mt19937& random) {
    const Lengths lengths = lengths_within(most_seconds);
    std::array tasks{task_for(programs, lengths[0]), task_for(programs, lengths[1])};
    std::array<Half, 2> halves = run_by_turns(programs, tasks, {0, 1}, random);
    double took = halves[0].seconds + halves[1].seconds;
    if (halves[0].was_late && halves[1].was_late) {
        // It spends most of its time with its timer paused, so it gets shorter runs.
        constexpr double shrink = 10;
        first_seconds_ /= shrink;
        stretch_ *= shrink;
        if (pairs() > 0 || first_seconds_ < shrink * brief_seconds) {
            names_.clear();
        }
        return took;
    }
    for (const std::size_t side : {0U, 1U}) {
        if (halves.at(side).was_late) {
            // Its bursts may be long, and that is what is looked for.
            tasks.at(side).most_seconds = brief_.patience().beside(halves.at(1 - side).seconds);
            halves.at(side) = run_by_turns(programs, tasks, {side}, random).at(side);
            took += halves.at(side).seconds;
        }
        results(side).push_back(std::move(halves.at(side).results));
    }
    stretch_ *= std::max(1.0, took / cost_of(lengths));
    weigh();
    return took;
}

void SustainedBatch::weigh() {
    const std::array brief{pool_rows(brief_.results(0)), pool_rows(brief_.results(1))};
    const std::array sustained{pool_rows(results(0)), pool_rows(results(1))};
    disagreement_ = one_sided_ = 0;
    is_steady_ = {true, true};
    is_rough_ = false;
    std::erase_if(names_, [&](const std::string& name) {
        const RowPair short_rows{measured_row(brief[0], name), measured_row(brief[1], name)};
        const RowPair long_rows{measured_row(sustained[0], name), measured_row(sustained[1], name)};
        if (long_rows[0] == nullptr || long_rows[1] == nullptr) {
            return true;
        }
        const std::optional<SustainedEvidence> evidence =
            weigh_sustained(default_metrics(*short_rows[1]).front(), short_rows, long_rows);
        if (!evidence || evidence->disagreement <= 1) {
            return true;
        }
        disagreement_ = std::max(disagreement_, evidence->disagreement);
        one_sided_ = std::max(one_sided_, evidence->one_sided);
        is_rough_ = is_rough_ || evidence->is_rough;
        for (const std::size_t side : {0U, 1U}) {
            is_steady_.at(side) = is_steady_.at(side) && evidence->is_steady.at(side);
        }
        return false;
    });
}

}  // namespace tare::harness
