// Runs every contestant in turns, and prints the leaderboard. ci/peers.sh sets it up.

#include <algorithm>
#include <iostream>
#include <random>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <tare/detail/pages.hpp>

#include "harness/measure/machine.hpp"
#include "harness/peers/standings.hpp"
#include "harness/system/files.hpp"
#include "profiler/base/exit_status.hpp"
#include "profiler/render/format.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::harness {
namespace {

struct Options {
    std::vector<std::string> names{"tare_memory",
                                   "tare_streaming",
                                   "tare_tsc_memory",
                                   "tare_tsc_streaming",
                                   "tare_sampling",
                                   "tracy_attached",
                                   "tracy_unattached",
                                   "xray_basic",
                                   "xray_flight_recorder",
                                   "uftrace",
                                   "lttng",
                                   "pytorch",
                                   "perf",
                                   "gperftools"};
    std::size_t rounds = 5;
    std::size_t ranges = 20'000'000;
    std::string format = "text";
    std::string chart;
    std::string out;
};

Round run_round(const Contestant& contestant, std::size_t ranges) {
    const auto pass = [&](const char* name, std::size_t count) {
        constexpr std::size_t most_range_bytes = 80;
        // On a virtual machine, a page that the host has not backed costs several times one that it
        // has. Touching and freeing some first gives each profiler the same kind.
        detail::unmap_pages(detail::map_populated_pages(most_range_bytes * count));
        return contestant.run_pass(name, count);
    };
    Round round{.idle = pass("empty", 1).figures,
                .empty = pass("empty", ranges).figures,
                .deep_wide = pass("deep_wide", ranges / 5).figures,
                .tails = pass("tails", ranges).figures,
                .accuracy = pass("accuracy", ranges / 20),
                .memory = pass("memory", ranges / 20)};
    for (const std::string& name : contestant.more_passes()) {
        if (name == "share") {
            round.share = {.idle = pass("share", 1).figures,
                           .spare_core = pass("share", ranges / 40).figures,
                           .one_core = pass("share_one_core", ranges / 40).figures};
        } else {
            round.more[name] = pass(name.c_str(), name == "off" ? ranges : ranges / 20).figures;
        }
    }
    return round;
}

/// Does `work` unless the entrant has a problem already. A failure becomes its problem.
void attempt(Entrant& entrant, const std::function<void(const Contestant&)>& work) {
    try {
        if (entrant.problem.empty()) {
            work({TARE_CONTESTANT_SCRIPT, entrant.name});
        }
    } catch (const std::runtime_error& error) {
        entrant.problem = error.what();
    }
}

std::vector<Entrant> run_rounds(const Options& options) {
    std::vector<Entrant> entrants;
    for (const std::string& name : options.names) {
        Entrant& entrant = entrants.emplace_back(Entrant{name});
        attempt(entrant,
                [&](const Contestant& contestant) { entrant.description = contestant.describe(); });
    }
    std::vector<std::reference_wrapper<Entrant>> order{entrants.begin(), entrants.end()};
    std::random_device random;
    for (std::size_t round = 1; round <= options.rounds; ++round) {
        std::ranges::shuffle(order, random);
        for (Entrant& entrant : order) {
            const StatusLine status{
                fmt::format("Round {} of {}: {}", round, options.rounds, entrant.name)};
            attempt(entrant, [&](const Contestant& contestant) {
                entrant.rounds.push_back(run_round(contestant, options.ranges));
            });
        }
    }
    return entrants;
}

int run_leaderboard(int argc, char** argv) {
    Options options;
    CLI::App app{"Measures profilers in turns, and ranks them.", "leaderboard"};
    app.option_defaults()->always_capture_default()->take_last();
    app.add_option("--only", options.names, "The contestants")
        ->delimiter(',')
        ->take_all()
        ->check(CLI::IsMember(Options{}.names));
    app.add_option("--rounds", options.rounds, "Turns per contestant")->check(CLI::Range(2, 100));
    app.add_option("--ranges", options.ranges, "Ranges in a pass on empty")
        ->check(CLI::Range(1000, 20'000'000));
    app.add_option("--format", options.format)->check(CLI::IsMember({"text", "markdown"}));
    app.add_option("--chart", options.chart, "An SVG file for cost against error");
    app.add_option("--out", options.out,
                   "A JSON file for the figures, in Google Benchmark's format");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? EXIT_SUCCESS : exit_bad_input;
    }
    const Standings standings = rank_entrants(run_rounds(options));
    // Only now, since it pins this process and every child would inherit that.
    const Context machine = prepare_machine();
    std::cout << render(standings_report(standings, machine),
                        options.format == "markdown" ? Format::markdown : Format::text)
              << std::flush;
    if (const std::string chart = standings_chart(standings);
        !options.chart.empty() && !chart.empty()) {
        write_file(options.chart, chart);
    }
    if (!options.out.empty()) {
        write_file(options.out, format_standings(standings, machine));
    }
    return standings.rows.front().problem.empty() ? EXIT_SUCCESS : exit_bad_input;
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    try {
        return tare::harness::run_leaderboard(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "leaderboard: " << tare::printable(error.what()) << '\n';
        return tare::exit_bad_input;
    }
}
