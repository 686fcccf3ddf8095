#include "profiler/report/slowest_report.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/model/summarize.hpp"
#include "profiler/render/fields.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

using detail::SlowCall;
using Call = const SlowCall&;

std::string parents_text(Call call) {
    return fmt::format("{}{}", call.depth > call.parents.size() ? "… > " : "",
                       fmt::join(call.parents, " > "));
}

double percent_of(std::int64_t part_ns, Call call) { return percent(part_ns, call.duration_ns); }

std::string longest_child_text(Call call) {
    return call.children.empty() ? ""
                                 : fmt::format("{} {:.0f}%", call.children[0].name,
                                               percent_of(call.children[0].total_ns, call));
}

std::optional<std::int64_t> cpu_time_of(Call call) {
    return call.usage ? std::optional{call.duration_ns -
                                      std::min(call.duration_ns, call.usage->off_cpu_ns())}
                      : std::nullopt;
}

void add_usage_fields(Fields<SlowCall>& fields) {
    using detail::ThreadUsage;
    const auto count_of = [](std::int64_t ThreadUsage::* member) {
        return [member](Call call) { return call.usage ? Cell{(*call.usage).*member} : Cell{}; };
    };
    fields.push_back({"cause",
                      [](Call call) {
                          return call.usage
                                     ? Cell{std::string{cause_of(*call.usage, call.duration_ns)}}
                                     : Cell{};
                      },
                      {"cause"},
                      {},
                      true});
    fields.push_back({"page_faults",
                      count_of(&ThreadUsage::page_faults),
                      {"faults"},
                      [](Call call) {
                          return call.usage && call.usage->page_faults > 0
                                     ? Cell{call.usage->page_faults}
                                     : Cell{};
                      },
                      true});
    fields.push_back({"voluntary_switches", count_of(&ThreadUsage::voluntary_switches)});
    fields.push_back({"involuntary_switches", count_of(&ThreadUsage::involuntary_switches)});
}

Fields<SlowCall> call_fields(const SlowestReport& report) {
    const std::vector<SlowCall>& calls = report.slowest.calls;
    const TimeUnit unit =
        time_unit_for(std::ranges::max(calls, {}, &SlowCall::duration_ns).duration_ns);
    Fields<SlowCall> fields{{"start_ns",
                             [](Call call) { return call.start_ns; },
                             {.heading = "start s", .goes_right = true},
                             [](Call call) {
                                 return fmt::format("{:.6f}",
                                                    static_cast<double>(call.start_ns) / 1e9);
                             }}};
    const auto add_time = [&](const std::string& name, auto time_of) {
        const auto shown = [=](Call call) {
            const std::optional<std::int64_t> time_ns = time_of(call);
            return time_ns ? unit.cell(*time_ns) : Cell{};
        };
        const auto value = [=](Call call) {
            const std::optional<std::int64_t> time_ns = time_of(call);
            return time_ns ? Cell{*time_ns} : Cell{};
        };
        fields.push_back({name + "_ns", value, {name + ' ' + unit.name, "", 3}, shown, true});
    };
    add_time("duration", [is_raw = report.has_intervals](Call call) {
        return is_raw ? call.measured_ns : call.duration_ns;
    });
    if (report.has_intervals && report.slowest.facts.calibration) {
        add_time("corrected", [](Call call) { return call.duration_ns; });
    }
    add_time("self", [](Call call) { return call.self_ns; });
    add_time("device", [](Call call) { return call.device_ns; });
    add_time("cpu", cpu_time_of);
    add_usage_fields(fields);
    fields.push_back({"id",
                      [](Call call) { return call.id.empty() ? Cell{} : call.id; },
                      {.heading = "id", .may_shrink = true},
                      {},
                      true});
    fields.push_back({"thread",
                      [](Call call) { return call.thread; },
                      {.heading = "thread", .may_shrink = true}});
    fields.push_back({"rank",
                      [](Call call) { return call.rank.empty() ? Cell{} : rank_cell(call.rank); },
                      {.heading = "rank", .may_shrink = true},
                      {},
                      true});
    if (report.options.group_by == GroupBy::shape) {
        fields.push_back({"shape",
                          [](Call call) { return call.shape; },
                          {.heading = "shape", .may_shrink = true}});
    }
    fields.push_back({"parents", parents_text, {.heading = "under", .may_shrink = true}, {}, true});
    fields.push_back(
        {"", longest_child_text, {.heading = "longest child", .may_shrink = true}, {}, true});
    fields.push_back({"unfinished",
                      [](Call call) { return call.unfinished; },
                      {"unfinished"},
                      [](Call call) { return call.unfinished ? Cell{true} : Cell{}; },
                      true});
    return fields;
}

Table children_table(Call call, std::string title) {
    const TimeUnit unit = time_unit_for(call.duration_ns);
    Table table{std::move(title),
                {{.heading = "name", .may_shrink = true},
                 {"calls"},
                 {fmt::format("total {}", unit.name), "", 3},
                 {"%", "", 1}}};
    std::int64_t others_ns = call.duration_ns - call.self_ns;
    const auto add_row = [&](const std::string& name, const Cell& calls, std::int64_t time_ns) {
        table.rows.push_back({{name, calls, unit.cell(time_ns), percent_of(time_ns, call)}});
    };
    for (const detail::ChildCalls& child : call.children) {
        add_row(child.name, count(child.calls), child.total_ns);
        others_ns -= child.total_ns;
    }
    if (others_ns > 0) {
        add_row("(others)", {}, others_ns);
    }
    add_row("(self)", {}, call.self_ns);
    return table;
}

Table meanwhile_table(Call call) {
    const TimeUnit unit = time_unit_for(call.measured_ns);
    Table table{"Meanwhile, the other threads were mostly in",
                {{.heading = "thread", .may_shrink = true},
                 {.heading = "range", .may_shrink = true},
                 {fmt::format("self {}", unit.name), "", 3},
                 {"%", "", 1}}};
    for (const auto& [thread, name, parent, self_ns] : call.meanwhile) {
        table.rows.push_back({{thread, parent.empty() ? name : fmt::format("{} > {}", parent, name),
                               unit.cell(self_ns), percent(self_ns, call.measured_ns)}});
    }
    return table;
}

/// To follow the sentence that gives the call's length.
std::string cause_sentence(Call call) {
    if (!call.usage) {
        return "";
    }
    const detail::ThreadUsage& usage = *call.usage;
    const std::string_view cause = cause_of(usage, call.duration_ns);
    if (cause == "cpu") {
        return " It was running.";
    }
    if (cause == "page_faults") {
        return fmt::format(" It had {} page faults.", usage.page_faults);
    }
    return fmt::format(
        " It was {} for {}.", cause,
        as_time(std::min(call.duration_ns,
                         cause == "blocked" ? usage.blocked_ns : usage.preempted_ns)));
}

}  // namespace

std::string call_sentence(Call call) {
    return fmt::format("This call began at {:.6f} s, on thread {}, and took {}.{}",
                       static_cast<double>(call.start_ns) / 1e9, shortened(call.thread, 60),
                       as_time(call.duration_ns), cause_sentence(call));
}

std::string kept_calls_note(const detail::SlowRule& rule) {
    return fmt::format(
        "The trace has only the calls of {} that took {} or more, and what is inside them.",
        shortened(rule.name, 60), as_time(rule.least_ns));
}

std::vector<Table> tables_inside(Call call, const std::string& label) {
    std::vector<Table> tables;
    if (!call.children.empty()) {
        tables.push_back(children_table(call, "Inside " + label));
    }
    if (!call.functions.empty()) {
        // A sample may stand for more time than a short call took.
        std::int64_t sampled_ns = 0;
        for (const FunctionTime& function : call.functions) {
            detail::add_to(sampled_ns, function.self_ns);
        }
        tables.push_back(functions_table("Functions that ran in " + label, call.functions,
                                         std::max(call.measured_ns, sampled_ns)));
    }
    return tables;
}

std::string SlowestReport::verdict() const {
    Call worst = slowest.calls.front();
    return fmt::format(
               "{} has {} call{}, of {} on average. The {}{} took {}.", shortened(options.name, 60),
               slowest.call_count, slowest.call_count == 1 ? "" : "s",
               format_duration(static_cast<double>(slowest.total_ns) /
                               static_cast<double>(slowest.call_count)),
               std::array{"slowest", "one with the most self time", "one with the most device time"}
                   .at(static_cast<std::size_t>(options.sort_by)),
               slowest.facts.kept_slow ? " that was kept" : "", as_time(worst.duration_ns)) +
           cause_sentence(worst);
}

Table SlowestReport::calls_table() const {
    return table_for_people("", call_fields(*this), pointers_to(slowest.calls));
}

Report SlowestReport::for_people() const {
    Call worst = slowest.calls.front();
    Report report;
    report.verdict = verdict();
    report.tables = tables_inside(worst, "the slowest");
    report.tables.insert(report.tables.begin(), calls_table());
    if (!worst.meanwhile.empty()) {
        report.tables.push_back(meanwhile_table(worst));
    }
    if (const std::optional<detail::SlowRule>& rule = slowest.facts.kept_slow) {
        report.notes.push_back(kept_calls_note(*rule));
    }
    if (slowest.facts.calibration && !options.raw && !has_intervals) {
        report.notes.emplace_back(
            "The profiler's own cost is taken off these times; --raw leaves it in.");
    }
    report.notes.emplace_back("To open the slowest in Perfetto, cut it out:");
    report.command = command;
    report.warnings = warnings();
    return report;
}

Table SlowestReport::records() const {
    Table table = table_for_programs(call_fields(*this), pointers_to(slowest.calls));
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        NestedList& list = table.rows[index].lists.emplace_back(
            NestedList{"children", {{"name"}, {"calls"}, {"total_ns"}}});
        for (const auto& [name, calls, total_ns] : slowest.calls[index].children) {
            list.records.push_back({name, count(calls), total_ns});
        }
        NestedList& others = table.rows[index].lists.emplace_back(
            NestedList{"meanwhile", {{"thread"}, {"name"}, {"parent"}, {"self_ns"}}});
        for (const auto& [thread, name, parent, self_ns] : slowest.calls[index].meanwhile) {
            others.records.push_back({thread, name, parent, self_ns});
        }
        if (slowest.facts.has_function_samples) {
            table.rows[index].lists.push_back(
                function_records("functions", slowest.calls[index].functions));
        }
    }
    return table;
}

Facts SlowestReport::facts() const {
    return {{"name", options.name},
            {"calls", count(slowest.call_count)},
            {"total_ns", slowest.total_ns},
            {"command", command}};
}

std::vector<std::string> SlowestReport::warnings() const {
    Summary summary;
    copy_facts(slowest.facts, summary);
    return warnings_of(summary);
}

}  // namespace tare::cli
