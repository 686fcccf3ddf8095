#include <fmt/format.h>

#include "profiler/analysis/straggler.hpp"
#include "profiler/model/trace_source.hpp"
#include "profiler/render/fields.hpp"
#include "profiler/report/summary_report.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

void add_time_fields(Fields<SummaryRow>& fields, bool has_intervals) {
    for (const TimeField& field : time_fields) {
        fields.push_back({fmt::format("{}_ns", field.name), [=](const SummaryRow& row) {
                              const Times& times = has_intervals ? row.measured : row.times();
                              return is_known(field, row) ? Cell{times.*field.member} : Cell{};
                          }});
        if (has_intervals) {
            fields.push_back(
                {fmt::format("corrected_{}_ns", field.name), [field](const SummaryRow& row) {
                     return row.corrected && is_known(field, row)
                                ? Cell{(*row.corrected).*field.member}
                                : Cell{};
                 }});
        }
    }
}

Fields<SummaryRow> summary_fields(const Summary& summary, const SummaryOptions& options) {
    using Row = const SummaryRow&;
    const GroupBy by = options.group_by;
    Fields<SummaryRow> fields{{"name", [](Row row) { return row.name; }}};
    if (by == GroupBy::tree) {
        fields.push_back({"depth", [](Row row) { return count(row.depth); }});
    } else if (detail_heading(by) != nullptr) {
        fields.push_back({detail_heading(by), [by](Row row) { return detail_cell(row, by); }});
    }
    fields.push_back({"calls", [](Row row) { return count(row.calls); }});
    add_time_fields(fields, options.intervals);
    if (summary.has_off_cpu) {
        fields.push_back({"off_cpu_ns", [](Row row) { return row.off_cpu_ns; }});
    }
    if (summary.total.corrected) {
        fields.push_back({"self_uncertainty_ns", [](Row row) { return row.self_uncertainty_ns; }});
        fields.push_back(
            {"within_uncertainty", [](Row row) { return row.is_within_uncertainty(); }});
    }
    if (has_device_time(summary)) {
        fields.push_back({"device_calls", [](Row row) { return count(row.device.calls); }});
        fields.push_back({"device_total_ns", [](Row row) { return row.device.total_ns; }});
        fields.push_back({"device_self_ns", [](Row row) { return row.device.self_ns; }});
    }
    if (has_transfers(summary)) {
        fields.push_back({"transfer_ns", [](Row row) { return row.transfer_ns; }});
    }
    if (summary.sampling) {
        fields.push_back({"total_error_ns",
                          [](Row row) { return row.error.value_or(SamplingError{}).total_ns; }});
        fields.push_back(
            {"self_error_ns", [](Row row) { return row.error.value_or(SamplingError{}).self_ns; }});
    }
    if (has_sources(summary.rows)) {
        fields.push_back(
            {"file", [](Row row) { return row.sources.empty() ? Cell{} : row.sources[0].file; }});
        fields.push_back({"line", [](Row row) {
                              return row.sources.empty() ? Cell{} : count(row.sources[0].line);
                          }});
    }
    return fields;
}

}  // namespace

Table make_records(const Summary& summary, const SummaryOptions& options, std::size_t limit) {
    std::vector<const SummaryRow*> rows = pointers_to(summary.rows);
    rows.resize(std::min(limit, rows.size()));
    Table table = table_for_programs(summary_fields(summary, options), rows);
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (rows[index]->sources.size() > 1) {
            NestedList& list =
                table.rows[index].lists.emplace_back(NestedList{"sources", {{"file"}, {"line"}}});
            for (const auto& [file, line] : rows[index]->sources) {
                list.records.push_back({file, count(line)});
            }
        }
    }
    return table;
}

NestedList counter_records(const Summary& summary) {
    NestedList list{"counters", {{"name"}, {"rank"}, {"values"}, {"min"}, {"max"}, {"last"}}};
    for (const CounterRow& row : summary.counters) {
        list.records.push_back({row.name, row.rank.empty() ? Cell{} : rank_cell(row.rank),
                                count(row.values), row.min, row.max, row.last});
    }
    return list;
}

NestedList thread_records(const Summary& summary) {
    NestedList list{"threads", {{"thread"}, {"in_ranges_ns"}, {"outside_ns"}}};
    for (const auto& [thread, in_ranges_ns, outside_ns] : summary.threads) {
        list.records.push_back({thread, in_ranges_ns, outside_ns});
    }
    return list;
}

NestedList outside_function_records(const Summary& summary) {
    return function_records("outside_functions", summary.outside_functions);
}

Facts facts_of(const Summary& summary, const SummaryOptions& options) {
    Facts facts{
        {"calls", count(summary.total.calls)},
        {"total_ns", (options.intervals ? summary.total.measured : summary.total.times()).total_ns},
        {"duration_ns", summary.duration_ns},
        {"paused_ns", summary.paused_ns},
        {"corrected", summary.total.corrected.has_value()},
        {"overhead_ns", overhead_of(summary)},
        {"unrecorded_ns", summary.unrecorded_ns},
        {"range_cost_ns", summary.range_cost_ns ? Cell{*summary.range_cost_ns} : Cell{}},
        {"dropped_ranges", count(summary.dropped_ranges)},
        {"dropped_marks", count(summary.dropped_marks)},
        {"dropped_inputs", count(summary.dropped_inputs)},
        {"unfinished_ranges", count(summary.unfinished_ranges)},
        {"unmatched_ends", count(summary.unmatched_ends)},
        {"ends_out_of_order", count(summary.ends_out_of_order)},
        {"overlapping_ranges", count(summary.overlapping_ranges)},
        {"skipped_events", count(summary.skipped_events)},
        {"unresolved_device_ranges", count(summary.unresolved_device_ranges)},
        {"captured_device_ranges", count(summary.captured_device_ranges)}};
    if (const std::optional<Sampling>& sampling = summary.sampling) {
        facts.insert(facts.end(), {{"samples", count(sampling->samples)},
                                   {"sample_interval_ns", sampling->interval_ns},
                                   {"unsampled_ns", sampling->unsampled_ns}});
    }
    if (options.group_by == GroupBy::rank) {
        const std::optional<detail::Straggler> slow = detail::find_straggler(summary);
        facts.emplace_back("straggler", slow ? rank_cell(slow->rank) : Cell{});
    }
    DeviceKernels all;
    for (const DeviceKernels& each : summary.devices) {
        all.kernels += each.kernels;
        all.copies += each.copies;
        all.fills += each.fills;
        detail::add_to(all.total_ns, each.total_ns);
        detail::add_to(all.copy_ns, each.copy_ns);
        detail::add_to(all.fill_ns, each.fill_ns);
    }
    facts.insert(facts.end(), {{"kernels", count(all.kernels)},
                               {"kernel_ns", all.total_ns},
                               {"copies", count(all.copies)},
                               {"copy_ns", all.copy_ns},
                               {"fills", count(all.fills)},
                               {"fill_ns", all.fill_ns}});
    return facts;
}

}  // namespace tare::cli
