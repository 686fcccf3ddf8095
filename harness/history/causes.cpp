#include "harness/history/causes.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "harness/history/drift_starts.hpp"

namespace tare::harness {
namespace {

bool may_begin_on(const Finding& finding, std::size_t night) {
    return finding.possible[0] <= night && night <= finding.possible[1];
}

bool suspects(const Span& nights, std::size_t night) {
    return nights.last_good < night && night <= nights.first;
}

/// For each night that is some finding's first: how many may have begun on it, and then how many
/// were placed there.
using Votes = std::map<std::size_t, std::pair<int, int>>;

void vote(const Finding& finding, int weight, Votes& votes) {
    const auto end = votes.upper_bound(finding.possible[1]);
    for (auto night = votes.lower_bound(finding.possible[0]); night != end; ++night) {
        night->second.first += weight;
        night->second.second += suspects(finding.nights, night->first) ? weight : 0;
    }
}

/// To the two samples of its line that `night` lies between.
void move_step(Finding& finding, std::size_t night) {
    const auto first =
        std::ranges::lower_bound(finding.line->samples, night, {}, &NightValue::night);
    finding.nights = {(first - 1)->night, first->night, first->night};
}

Cause cause_at(std::size_t night, std::vector<Finding> findings) {
    Cause cause{findings.front().standing, {0, night, night}, std::move(findings)};
    for (Finding& finding : cause.findings) {
        if (finding.is_drift()) {
            move_drift(finding, night);
            cause.nights.last = std::max(cause.nights.last, finding.nights.last);
        } else if (!suspects(finding.nights, night)) {
            move_step(finding, night);
        }
        if (finding.nights.last_good < night) {
            cause.nights.last_good = std::max(cause.nights.last_good, finding.nights.last_good);
        }
    }
    std::ranges::stable_sort(cause.findings, {}, [](const Finding& finding) {
        return std::pair{finding.series->metric.kind, -finding.gravity()};
    });
    return cause;
}

/// Findings that may all have begun on one night.
struct Coincidence {
    std::size_t night;
    std::vector<Finding> findings;
};

/// Takes the night that most of the findings agree on, again and again.
std::vector<Coincidence> find_coincidences(std::vector<Finding> alike) {
    std::vector<Coincidence> found;
    Votes votes;
    for (const Finding& finding : alike) {
        votes.try_emplace(finding.nights.first);
    }
    for (const Finding& finding : alike) {
        vote(finding, 1, votes);
    }
    while (!alike.empty()) {
        const std::size_t night = std::ranges::max_element(votes, {}, [](const auto& each) {
                                      return std::pair{each.second.second > 0, each.second};
                                  })->first;
        const auto taken = std::ranges::stable_partition(
            alike, [&](const Finding& finding) { return !may_begin_on(finding, night); });
        for (const Finding& finding : taken) {
            vote(finding, -1, votes);
        }
        found.push_back({night, {taken.begin(), taken.end()}});
        alike.erase(taken.begin(), taken.end());
    }
    return found;
}

/// The drifts agree on their starts first. Otherwise any step within their wide doubt would draw
/// them to its commit.
void add_causes(std::vector<Finding> alike, std::vector<Cause>& causes) {
    constexpr std::size_t nights_of_doubt = 2;
    const auto drifts = std::ranges::stable_partition(alike, std::not_fn(&Finding::is_drift));
    std::vector<Coincidence> together = find_coincidences({drifts.begin(), drifts.end()});
    alike.erase(drifts.begin(), drifts.end());
    for (Coincidence& each : together) {
        const std::size_t start = agree_on_start(each.findings);
        for (Finding& drift : each.findings) {
            drift.possible = {start - std::min(start, nights_of_doubt), start + nights_of_doubt};
            alike.push_back(std::move(drift));
        }
    }
    for (auto& [night, findings] : find_coincidences(std::move(alike))) {
        causes.push_back(cause_at(night, std::move(findings)));
    }
}

void put_in_order(std::vector<Cause>& causes) {
    std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
        const bool is_open = cause.standing == Standing::open;
        return std::tuple{!is_open, is_open ? -cause.findings.front().gravity() : 0,
                          ~cause.nights.first};
    });
}

std::vector<std::size_t> machines_of(const std::vector<Finding>& findings, auto is_wanted) {
    std::set<std::size_t> machines;
    for (const Finding& finding : findings) {
        if (is_wanted(finding)) {
            machines.insert(finding.machine);
        }
    }
    return {machines.begin(), machines.end()};
}

}  // namespace

std::vector<const Finding*> Cause::one_for_each_series() const {
    std::set<const Series*> seen;
    std::vector<const Finding*> largest;
    for (const Finding& finding : findings) {
        if (seen.insert(finding.series).second) {
            largest.push_back(&finding);
        }
    }
    return largest;
}

std::size_t Cause::benchmarks() const {
    std::set<std::string_view> names;
    for (const Finding& finding : findings) {
        if (finding.series != nullptr) {
            names.insert(finding.series->benchmark);
        }
    }
    return names.size();
}

std::vector<std::size_t> Cause::machines() const {
    return machines_of(findings, [](const Finding&) { return true; });
}

std::vector<std::size_t> Cause::machines_beside(const Finding& shown) const {
    return machines_of(findings, [&](const Finding& each) {
        return each.series == shown.series && each.machine != shown.machine;
    });
}

std::vector<Cause> causes_of(std::vector<Finding> findings) {
    std::vector<Cause> causes;
    std::map<std::tuple<std::size_t, Standing, std::string>, std::vector<Finding>> alike;
    for (Finding& finding : findings) {
        if (finding.standing >= Standing::machine) {
            causes.push_back({finding.standing, finding.nights, {std::move(finding)}});
        } else {
            alike[{finding.series->program, finding.standing, finding.reason}].push_back(finding);
        }
    }
    for (auto& [key, each] : alike) {
        add_causes(std::move(each), causes);
    }
    put_in_order(causes);
    return causes;
}

std::vector<Cause> causes_on(std::size_t machine, std::vector<Cause> causes) {
    for (Cause& cause : causes) {
        std::erase_if(cause.findings, [&](const Finding& each) { return each.machine != machine; });
    }
    std::erase_if(causes, [](const Cause& cause) { return cause.findings.empty(); });
    put_in_order(causes);
    return causes;
}

}  // namespace tare::harness
