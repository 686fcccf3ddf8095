#include "profiler/report/diff_report.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "profiler/model/summarize.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/report/summary_report.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

using detail::RowPair;
using Pair = const RowPair&;

/// One of a row's times. Absent if it is not known.
using TimeOf = std::function<std::optional<std::int64_t>(const SummaryRow&)>;

TimeOf time_named(SortBy by) {
    const bool is_of_one_call = by == SortBy::p50 || by == SortBy::p99 || by == SortBy::max;
    return [=](const SummaryRow& row) {
        return is_of_one_call && row.error ? std::nullopt
                                           : std::optional{detail::sort_key(row, by)};
    };
}

/// The time before, the time after, and for people their difference. A missing row has 0.
/// Returns the unit in which people see them.
TimeUnit add_time_pair(Fields<RowPair>& fields, const std::string& name, const TimeOf& time_of,
                       const std::vector<RowPair>& pairs, bool shows_both) {
    const auto of = [time_of](const SummaryRow* row) { return row != nullptr ? time_of(*row) : 0; };
    std::int64_t longest_ns = 0;
    for (Pair pair : pairs) {
        longest_ns =
            std::max({longest_ns, of(pair.before).value_or(0), of(pair.after).value_or(0)});
    }
    const TimeUnit unit = time_unit_for(longest_ns);
    std::string group = fmt::format("{} {}", name, unit.name);
    std::ranges::replace(group, '_', ' ');
    for (const auto side : {&RowPair::before, &RowPair::after}) {
        const bool is_before = side == &RowPair::before;
        const auto in_cell = [of, side](auto convert) {
            return [=](Pair pair) {
                const std::optional<std::int64_t> time_ns = of(pair.*side);
                return time_ns ? convert(*time_ns) : Cell{};
            };
        };
        const char* const heading = is_before ? "before" : "after";
        fields.push_back({fmt::format("{}_{}_ns", is_before ? "base" : "new", name),
                          in_cell([](std::int64_t time_ns) { return Cell{time_ns}; }),
                          {shows_both ? heading : "", group, 3},
                          in_cell([unit](std::int64_t time_ns) { return unit.cell(time_ns); })});
    }
    const auto change = [of, unit](Pair pair) {
        const std::optional<std::int64_t> before_ns = of(pair.before);
        const std::optional<std::int64_t> after_ns = of(pair.after);
        if (!before_ns || !after_ns) {
            return Cell{};
        }
        const double difference = static_cast<double>(*after_ns - *before_ns) / unit.nanoseconds;
        return Cell{fmt::format("{}{}", difference > 0 ? "+" : "", format_figure(difference, 3))};
    };
    fields.push_back({"", change, {.heading = "change", .group = group, .goes_right = true}});
    return unit;
}

std::string relative_change(Pair pair, SortBy by) {
    if (pair.before == nullptr || pair.after == nullptr) {
        return pair.before == nullptr ? "new" : "vanished";
    }
    const auto base = static_cast<double>(detail::sort_key(*pair.before, by));
    return base > 0 ? format_change(static_cast<double>(pair.change(by)) / base) : "";
}

/// The sampling error of the change in self time, from both profiles.
std::int64_t sampling_error_of(Pair pair) {
    const auto error = [](const SummaryRow* row) {
        return row != nullptr && row->error ? static_cast<double>(row->error->self_ns) : 0;
    };
    return std::llround(std::hypot(error(pair.before), error(pair.after)));
}

/// Whether its self time is within the correction's uncertainty on each side that has it.
bool is_in_doubt(Pair pair) {
    return (pair.before == nullptr || pair.before->is_within_uncertainty()) &&
           (pair.after == nullptr || pair.after->is_within_uncertainty());
}

void add_name_fields(Fields<RowPair>& fields, GroupBy by) {
    fields.push_back({"name",
                      [](Pair pair) { return pair.either().name; },
                      {.heading = "name", .may_shrink = true},
                      [](Pair pair) { return indented(pair.either()); }});
    if (by == GroupBy::tree) {
        fields.push_back({"depth", [](Pair pair) { return count(pair.either().depth); }});
    } else if (const char* const heading = detail_heading(by)) {
        fields.push_back({heading,
                          [by](Pair pair) { return detail_cell(pair.either(), by); },
                          {.heading = heading, .may_shrink = true}});
    }
}

void add_chance_fields(Fields<RowPair>& fields, const detail::Chance& chance, SortBy by) {
    const auto margin = [&chance](Pair pair) { return chance.margin_of(pair); };
    const auto shown_margin = [margin, by](Pair pair) {
        return by == SortBy::calls ? format_figure(margin(pair), 0) : format_duration(margin(pair));
    };
    const auto is_beyond = [&chance](Pair pair) { return chance.is_exceeded_by(pair); };
    fields.push_back({"chance_margin",
                      margin,
                      {.heading = "±", .group = "chance", .goes_right = true},
                      shown_margin});
    fields.push_back({"beyond_chance", is_beyond, {"beyond", "chance"}, [is_beyond](Pair pair) {
                          return is_beyond(pair) ? "yes" : "";
                      }});
}

void add_source_fields(Fields<RowPair>& fields, bool has_room) {
    const auto of_first = [](auto get) {
        return [get](Pair pair) {
            const std::vector<SourceLine>& sources = pair.either().sources;
            return sources.empty() ? Cell{} : Cell{get(sources.front())};
        };
    };
    fields.push_back({.key = "file",
                      .value = of_first([](const SourceLine& source) { return source.file; }),
                      .column = {.heading = has_room ? "source" : "", .may_shrink = true},
                      .shown = [](Pair pair) { return source_text(pair.either()); },
                      .is_optional = true});
    fields.push_back(
        {"line", of_first([](const SourceLine& source) { return count(source.line); })});
}

}  // namespace

DiffReport::DiffReport(const DiffSide& before, const DiffSide& after, const SummaryOptions& options,
                       std::size_t limit)
    : sides_{&before, &after},
      before_{before.mean.summary},
      after_{after.mean.summary},
      options_{options},
      limit_{limit},
      pairs_{detail::pair_rows(before_, after_, options)} {
    if (before.mean.runs > 1 || after.mean.runs > 1) {
        chance_.emplace(before.mean, after.mean, pairs_, options.sort_by);
    }
}

Fields<RowPair> DiffReport::fields() const {
    const SortBy by = options_.sort_by;
    Fields<RowPair> fields;
    add_name_fields(fields, options_.group_by);
    const auto calls = [](const SummaryRow* row) { return count(row != nullptr ? row->calls : 0); };
    fields.push_back(
        {"base_calls", [calls](Pair pair) { return calls(pair.before); }, {"before", "calls"}});
    fields.push_back(
        {"new_calls", [calls](Pair pair) { return calls(pair.after); }, {"after", "calls"}});

    const TimeOf raw_self = [](const SummaryRow& row) { return row.measured.self_ns; };
    const TimeUnit unit = add_time_pair(
        fields, "self", options_.intervals ? raw_self : time_named(SortBy::self), pairs_, true);
    const std::string self_group = fields.back().column.group;
    // The differences between runs include the sampling's error.
    if ((before_.sampling || after_.sampling) && !chance_) {
        fields.push_back(
            {"self_error_ns", sampling_error_of, {"±", self_group, 3}, [unit](Pair pair) {
                 return unit.cell(sampling_error_of(pair));
             }});
    }
    if (options_.intervals) {
        const TimeOf corrected = [](const SummaryRow& row) {
            return row.corrected ? std::optional{row.corrected->self_ns} : std::nullopt;
        };
        add_time_pair(fields, "corrected_self", corrected, pairs_, true);
    }
    fields.push_back({"",
                      [](Pair pair) {
                          return is_in_doubt(pair) ? doubt_mark
                                                   : relative_change(pair, SortBy::self);
                      },
                      {.heading = "%", .group = fields.back().column.group, .goes_right = true}});
    add_time_pair(fields, "total", time_named(SortBy::total), pairs_, by == SortBy::total);
    if (by > SortBy::self) {
        constexpr std::array names{"mean", "p50", "p99", "max", "device_total"};
        add_time_pair(
            fields, names.at(static_cast<std::size_t>(by) - static_cast<std::size_t>(SortBy::mean)),
            time_named(by), pairs_, true);
    }
    if (chance_) {
        add_chance_fields(fields, *chance_, by);
    }
    add_source_fields(fields, !options_.intervals && by <= SortBy::self);
    return fields;
}

std::vector<const RowPair*> DiffReport::first_pairs() const {
    std::vector<const RowPair*> first = pointers_to(pairs_);
    first.resize(std::min(limit_, first.size()));
    return first;
}

std::string DiffReport::verdict() const {
    const RowPair total{&before_.total, &after_.total};
    const std::string share = relative_change(total, SortBy::self);
    std::string text = fmt::format(
        "The time in ranges went from {} to {}{}.", as_time(before_.total.times().self_ns),
        as_time(after_.total.times().self_ns), share.empty() ? "" : " (" + share + ")");
    if (chance_) {
        return text + ' ' + changes_beyond_chance();
    }
    const auto largest = std::ranges::max_element(
        pairs_, {}, [](Pair pair) { return std::abs(pair.weighed_change(SortBy::self)); });
    if (const std::int64_t change_ns =
            largest != pairs_.end() ? largest->weighed_change(SortBy::self) : 0;
        change_ns != 0) {
        text += fmt::format(
            " The largest change is in {}: {} {}{}{}.", shortened(largest->either().name, 60),
            as_time(std::abs(change_ns)), change_ns > 0 ? "more" : "less",
            change_ns != largest->change(SortBy::self) ? ", in asynchronous spans" : "",
            std::abs(change_ns) <= sampling_error_of(*largest)
                ? ", which is within the sampling's error"
                : "");
    }
    return text;
}

std::string DiffReport::changes_beyond_chance() const {
    std::vector<const RowPair*> beyond = pointers_to(pairs_);
    std::erase_if(beyond,
                  [&](const RowPair* pair) { return !chance_ || !chance_->is_exceeded_by(*pair); });
    if (beyond.empty()) {
        return "No change is beyond chance.";
    }
    const SortBy by = options_.sort_by == SortBy::name ? SortBy::self : options_.sort_by;
    const RowPair& largest = **std::ranges::max_element(
        beyond, {}, [by](const RowPair* pair) { return std::abs(pair->weighed_change(by)); });
    const std::int64_t change = largest.weighed_change(by);
    return fmt::format(
        "{} in {}: {} {}.",
        beyond.size() == 1
            ? "One change is beyond chance,"
            : fmt::format("{} changes are beyond chance. The largest is", beyond.size()),
        shortened(largest.either().name, 60),
        by == SortBy::calls ? fmt::format("{} calls", std::abs(change)) : as_time(std::abs(change)),
        change > 0 ? "more" : "less");
}

std::string DiffReport::note_on_chance() const {
    if (!chance_) {
        return "Two runs also differ by chance, most on a shared machine. Give several traces a "
               "side to see which changes exceed that.";
    }
    const std::size_t runs_before = sides_[0]->mean.runs;
    return fmt::format(
        "The figures are means, of {} run{} before and {} after. chance: how large a change the "
        "runs' own "
        "differences explain, with {:g}% confidence for all rows together. That holds if the two "
        "sides were recorded by turns.",
        runs_before, runs_before > 1 ? "s" : "", sides_[1]->mean.runs,
        100 * (1 - detail::chance_of_false_alarm));
}

Report DiffReport::for_people() const {
    Report report;
    report.verdict = verdict();
    report.tables = {table_for_people("", fields(), first_pairs())};
    if (std::ranges::any_of(first_pairs(),
                            [](const RowPair* pair) { return is_in_doubt(*pair); })) {
        report.notes.emplace_back(doubt_note);
    }
    if (pairs_.size() > limit_) {
        report.notes.push_back(fmt::format("These are {} of {} rows. --limit 0 shows every row.",
                                           limit_, pairs_.size()));
    }
    report.notes.push_back(note_on_chance());
    report.warnings = warnings();
    return report;
}

Table DiffReport::records() const { return table_for_programs(fields(), first_pairs()); }

Facts DiffReport::facts() const {
    return {{"base_runs", count(sides_[0]->mean.runs)},
            {"new_runs", count(sides_[1]->mean.runs)},
            {"base_calls", count(before_.total.calls)},
            {"new_calls", count(after_.total.calls)},
            {"base_total_ns", before_.total.times().total_ns},
            {"new_total_ns", after_.total.times().total_ns}};
}

std::vector<std::string> DiffReport::warnings() const {
    std::vector<std::string> all;
    for (const DiffSide* side : sides_) {
        for (const std::string& warning : side->warnings) {
            all.push_back((side == sides_[0] ? "before: " : "after: ") + warning);
        }
    }
    if (before_.sampling.has_value() != after_.sampling.has_value()) {
        all.emplace_back(
            "one profile was sampled and the other traced, so their times include different "
            "profiler overheads.");
    } else if (before_.total.corrected.has_value() != after_.total.corrected.has_value() &&
               !before_.rows.empty() && !after_.rows.empty()) {
        all.emplace_back(
            "only one trace has a calibration, so the profiler's own cost is taken off that trace "
            "alone. --raw leaves it in both.");
    }
    return all;
}

}  // namespace tare::cli
