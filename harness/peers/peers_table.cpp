// Usage: peers_table text|markdown RUN...
// What the peers' saved runs show and the leaderboard does not. A cell gives the lowest and the
// highest of the runs' values.

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <map>

#include <fmt/format.h>

#include "harness/exit_status.hpp"
#include "harness/judge/saved_run.hpp"
#include "harness/report/format.hpp"

namespace tare::harness {
namespace {

struct Measure {
    const char* title;
    const char* row;  ///< With {} for the profiler.
    Counter counter;
    double divisor = 1;
    const char* ours = "tare";
};

constexpr double mib = 1 << 20;
constexpr std::array<Measure, 7> measures{{
    {"A burst on empty, ns", "ranges/{}/empty", counter::overhead_ns, 1, "tare_fresh"},
    {"A burst on deep_wide, ns", "ranges/{}/deep_wide", counter::overhead_ns, 1, "tare_fresh"},
    {"Switched off, ns", "ranges/{}_off/empty", counter::overhead_ns},
    {"Two shapes, ns", "two_shapes/{}/empty", counter::overhead_ns},
    {"A thread's first range, µs", "growth/{}/10m", counter::first_range_ns, 1e3},
    {"Save a million, ms", "to_file/{}/1m", counter::overhead_ns},
    {"Memory added by that, MiB", "to_file/{}/1m", counter::peak_bytes, mib},
}};

std::string span_of(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) {
        return "-";
    }
    const std::string low = format_figure(std::ranges::min(values));
    const std::string high = format_figure(std::ranges::max(values));
    return low == high ? low : fmt::format("{} to {}", low, high);
}

/// NaN if the run has no such row. Throws if the row failed.
double value_in(const Run& run, const Measure& measure, const std::string& profiler) {
    const auto row = std::ranges::find(run.rows, fmt::format(fmt::runtime(measure.row), profiler),
                                       [](const Row& each) { return short_name(each.name); });
    if (row != run.rows.end() && row->status == Status::failed) {
        throw std::runtime_error{fmt::format("{} failed: {}", row->name, row->reason)};
    }
    return row != run.rows.end() ? (*row)[measure.counter] / measure.divisor : std::nan("");
}

std::string peer_of(const Run& run) {
    const auto row = std::ranges::find_if(run.rows, [](const Row& each) {
        return each.family == "growth" && each.variant != "tare";
    });
    return row != run.rows.end()
               ? row->variant
               : throw std::runtime_error{"one of these is not the whole run of a peer"};
}

Report report_of(const std::map<std::string, std::vector<Run>>& runs_by_peer) {
    Table table{"", {{""}}};
    for (const auto& [peer, runs] : runs_by_peer) {
        for (const std::string heading : {peer.c_str(), "tare", "ratio"}) {
            table.columns.push_back({.heading = heading, .goes_right = true});
        }
    }
    for (const Measure& measure : measures) {
        std::vector<Cell>& cells = table.rows.emplace_back(TableRow{{measure.title}}).cells;
        for (const auto& [peer, runs] : runs_by_peer) {
            std::array<std::vector<double>, 3> columns;
            for (const Run& run : runs) {
                const double theirs = columns[0].emplace_back(value_in(run, measure, peer));
                const double ours = columns[1].emplace_back(value_in(run, measure, measure.ours));
                columns[2].push_back(theirs >= 0.005 ? ours / theirs : std::nan(""));
            }
            std::ranges::transform(columns, std::back_inserter(cells), span_of);
        }
    }
    return {{},
            {table},
            {"Each tare column is from the runs of the peer to its left. ratio: tare's over the "
             "peer's, run by run.",
             "Tracy has no capture attached here, which slows its bursts. The leaderboard has it "
             "with one."},
            {}};
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    using namespace tare::harness;
    try {
        if (argc < 3) {
            throw std::runtime_error{"usage: peers_table text|markdown RUN..."};
        }
        std::map<std::string, std::vector<Run>> runs_by_peer;
        for (int index = 2; index < argc; ++index) {
            const Run run = read_run(argv[index]);
            runs_by_peer[peer_of(run)].push_back(run);
        }
        std::cout << render(report_of(runs_by_peer), std::string_view{argv[1]} == "markdown"
                                                         ? Format::markdown
                                                         : Format::text);
    } catch (const std::exception& error) {
        std::cerr << "peers_table: " << printable(error.what()) << '\n';
        return exit_bad_input;
    }
}
