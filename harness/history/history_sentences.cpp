#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/history/history_report.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

std::string night_in_words(const Night& night) {
    return night.commit.empty()
               ? format_day(night.date)
               : fmt::format("{} of {}", short_commit(night), format_day(night.date));
}

std::string change_to(double level, double share, const Finding& finding) {
    if (!finding.is_from_zero) {
        return format_change(share);
    }
    const double difference = level - finding.before;
    return fmt::format("{}{}", difference > 0 ? "+" : "",
                       unit_for(finding.series->metric.name, difference).format(difference));
}

}  // namespace

std::string counted(std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string short_commit(const Night& night) {
    constexpr std::size_t digits = 10;
    const std::string& commit = night.commit;
    if (commit.empty()) {
        return format_day(night.date);
    }
    // Leading zeros tell nothing apart.
    const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos &&
                         !commit.starts_with("00000");
    return is_hash ? commit.substr(0, digits) : commit;
}

std::string title_of(const Series& series) {
    return series.metric.name == "real_time" ? series.name : short_name(series.name);
}

std::string verdict_of(const Review& review) {
    const History& history = review.history;
    const std::size_t open = review.count(Standing::open);
    if (open == 0) {
        return history.nights.size() < 6
                   ? "No open regression, but it takes six nights to find one."
                   : "No open regression.";
    }
    const Cause& cause = review.causes.front();
    const Finding& worst = cause.findings.front();
    const std::size_t others = cause.benchmarks() - 1;
    return fmt::format(
        "{}{} {}{} is {} since {}, on {}.{}", counted(open, "open regression"),
        open > 1 ? ". The worst:" : ":", worst.series->is_over_floor ? "the overhead of " : "",
        title_of(*worst.series), remainder_of(worst),
        short_commit(history.nights[cause.nights.first]), history.machines[worst.machine],
        others > 0 ? fmt::format(" {} rose with it.", counted(others, "more benchmark")) : "");
}

std::string limits_of(const Review& review) {
    std::vector<std::string> sentences;
    if (const std::size_t broken = review.broken_budgets(); broken > 0) {
        sentences.push_back(fmt::format("The newest run breaks {}{}.", counted(broken, "budget"),
                                        on_machine(review.history, review.history.newest_machine)));
    }
    const auto slowed = std::ranges::find_if(review.causes, [](const Cause& cause) {
        return cause.standing == Standing::machine && cause.findings.front().rise_left > 0;
    });
    if (slowed != review.causes.end()) {
        sentences.push_back(
            fmt::format("A common slowing of {} since {}{} is put down to the machine.",
                        format_change(slowed->findings.front().change()),
                        short_commit(review.history.nights[slowed->nights.first]),
                        on_machine(review.history, slowed->findings.front().machine)));
    }
    return fmt::to_string(fmt::join(sentences, " "));
}

std::string extent_of(const History& history) {
    const auto retired =
        static_cast<std::size_t>(std::ranges::count(history.series, true, &Series::is_retired));
    return fmt::format("{} from {} to {} ({}), on {}. {} series{}.",
                       counted(history.nights.size(), "night"),
                       format_day(history.nights.front().date),
                       format_day(history.nights.back().date), short_commit(history.nights.back()),
                       counted(history.machines.size(), "machine"), history.series.size() - retired,
                       retired > 0 ? fmt::format(", and {} retired", retired) : "");
}

std::string names_of(const History& history, const std::vector<std::size_t>& machines) {
    constexpr std::size_t most_named = 3;
    if (machines.size() > most_named) {
        return counted(machines.size(), "machine");
    }
    std::vector<std::string> names(machines.size());
    std::ranges::transform(machines, names.begin(),
                           [&](std::size_t machine) { return history.machines[machine]; });
    return fmt::to_string(fmt::join(names, " and "));
}

std::string on_machine(const History& history, std::size_t machine) {
    return history.machines.size() > 1 ? " on " + history.machines[machine] : "";
}

std::string change_of(const Finding& finding) {
    return change_to(finding.after, finding.change(), finding);
}

std::string remainder_of(const Finding& finding) {
    return change_to(finding.left, finding.remaining(), finding);
}

std::string levels_of(const Finding& finding) {
    if (!std::isfinite(finding.before + finding.after)) {
        return {};
    }
    const Unit unit = unit_for(finding.series->metric.name, finding.before);
    return fmt::format("{} to {}", unit.format(finding.before), unit.format(finding.after));
}

std::string sentences_on(const History& history, const Finding& finding) {
    const std::string& machine = history.machines[finding.machine];
    const std::string first = night_in_words(history.nights[finding.nights.first]);
    if (finding.standing == Standing::unstable) {
        return fmt::format("{} is unstable on {}, since {}. {}", title_of(*finding.series), machine,
                           first, finding.evidence);
    }
    return fmt::format("All got {} on {}, at {}. {}", finding.rise > 0 ? "slower" : "faster",
                       machine, first, finding.evidence);
}

std::string sentence_on(const History& history, const DistrustedRun& run) {
    const Night& night = history.nights[run.night];
    return fmt::format("the times of the run of {}{}{} are left out, because {}",
                       format_day(night.date),
                       night.commit.empty() ? "" : " at " + short_commit(night),
                       on_machine(history, run.machine), run.why);
}

}  // namespace tare::harness
