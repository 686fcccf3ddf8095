#include "profiler/formats/chrome_text.hpp"

#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "profiler/base/json_text.hpp"
#include "profiler/formats/writers.hpp"

namespace tare::detail {
namespace {

/// JSON has no NaN or infinity, which a damaged file may hold.
double json_number(double value) { return std::isfinite(value) ? value : 0; }

/// Appends a list, in which `append` writes each item.
void append_list(std::string& out, const auto& items, auto append) {
    out += '[';
    for (const auto& item : items) {
        out += &item != items.data() ? "," : "";
        append(item);
    }
    out += ']';
}

void append_inputs(std::string& out, std::string_view key, const std::vector<InputText>& inputs,
                   std::string InputText::* member, bool quoted) {
    append_list(out.append(",\"").append(key).append("\":"), inputs, [&](const InputText& input) {
        if (quoted) {
            append_json_string(out, input.*member);
        } else {
            out += input.*member;
        }
    });
}

void append_unless_zero(std::string& out, std::string_view key, std::int64_t figure) {
    if (figure > 0) {
        fmt::format_to(std::back_inserter(out), R"(,"{}":{})", key, figure);
    }
}

}  // namespace

void append_usage(std::string& out, const ThreadUsage& usage, std::int64_t length_ns) {
    out += fmt::format(R"(,"thread_usage":{{"cause":"{}")", cause_of(usage, length_ns));
    for (const auto& [key, member] : usage_figures) {
        append_unless_zero(out, key, usage.*member);
    }
    out += '}';
}

void append_call_totals(std::string& out, const CallTotals& totals) {
    out += fmt::format(R"({{"in_ranges_ns":{},"unrecorded_ns":{},"unfinished_ranges":{},"paths":)",
                       totals.in_ranges_ns, totals.unrecorded_ns, totals.unfinished_ranges);
    append_list(out, totals.paths, [&](const PathTotals& path) {
        append_json_string(out.append(R"({"name":)"), path.name);
        append_unless_zero(out, "parent", path.parent);
        out += path.is_asynchronous ? R"(,"asynchronous":true)" : "";
        for (const PathFigure& figure : path_figures) {
            append_unless_zero(out, figure.key, path.*figure.member);
        }
        out += '}';
    });
    append_list(out.append(R"(,"counters":)"), totals.counters, [&](const CounterTotals& counter) {
        append_json_string(out.append(R"({"name":)"), counter.name);
        out += fmt::format(R"(,"values":{},"min":{},"max":{},"last":{},"last_ns":{}}})",
                           counter.values, json_number(counter.min), json_number(counter.max),
                           json_number(counter.last), counter.last_ns);
    });
    out += '}';
}

void append_details(std::string& out, const Details& details) {
    const auto end = std::back_inserter(out);
    if (const auto& inputs = details.inputs) {
        append_inputs(out, "Input Dims", *inputs, &InputText::dims, false);
        append_inputs(out, "Input Strides", *inputs, &InputText::strides, false);
        append_inputs(out, "Input type", *inputs, &InputText::type, true);
        append_inputs(out, "Concrete Inputs", *inputs, &InputText::value, true);
    }
    if (const auto& call = details.kernel) {
        append_json_string(out.append(R"(,"kernel_call":{"tag":)"), call->tag);
        fmt::format_to(end, R"(,"rank":{},"device":{}}})", call->rank, call->device);
    }
    if (const auto& time = details.device; time && time->state == DeviceTime::State::timed) {
        fmt::format_to(end, R"(,"device_time":{{"device":{},"ns":{},"peak_bytes":{}}})",
                       time->device, time->length_ns, time->peak_bytes);
    } else if (time) {
        fmt::format_to(end, R"(,"device_time":"{}")",
                       time->state == DeviceTime::State::captured ? "captured" : "unresolved");
    }
    append_unless_zero(out, "unrecorded_ns", details.unrecorded_ns);
    if (const auto& sampled = details.sampled) {
        fmt::format_to(end, R"(,"sampled":{{"calls":{},"self_variance":{})", sampled->calls,
                       json_number(sampled->self_variance));
        append_unless_zero(out, "unsampled_ns", sampled->unsampled_ns);
        append_unless_zero(out, "off_cpu_ns", sampled->off_cpu_ns);
        out += '}';
    }
    if (!details.id.empty()) {
        append_json_string(out.append(R"(,"range_id":)"), details.id);
    }
    append_unless_zero(out, "transfer_ns", details.transfer_ns);
    append_members(out, details.arguments);
}

void append_members(std::string& out, const std::vector<Argument>& members) {
    for (const Argument& member : members) {
        append_json_string(out.append(","), member.key);
        out += ':';
        if (std::holds_alternative<std::string>(member.value)) {
            append_json_string(out, member.text());
        } else {
            out += member.text();
        }
    }
}

void append_facts(std::string& out, const TraceFacts& facts, std::uint64_t unfinished) {
    out += fmt::format(R"({{"tare_format":{},"start_unix_ns":{},"duration_ns":{},)"
                       R"("dropped_ranges":{},"dropped_marks":{},"dropped_inputs":{},)"
                       R"("unfinished_ranges":{},"unmatched_ends":{},)",
                       chrome_format_version, facts.start_unix_ns, facts.duration_ns,
                       facts.losses.ranges, facts.losses.marks, facts.losses.inputs, unfinished,
                       facts.unmatched_ends);
    if (facts.losses.ends_out_of_order > 0) {
        out += fmt::format(R"("ends_out_of_order":{},)", facts.losses.ends_out_of_order);
    }
    if (facts.range_cost_ns) {
        out += fmt::format(R"("range_cost_ns":{},)", json_number(*facts.range_cost_ns));
    }
    if (const auto& sampling = facts.sampling) {
        out += fmt::format(R"("samples":{},"sample_interval_ns":{},)", sampling->samples,
                           json_number(sampling->interval_ns));
        if (sampling->unsampled_ns > 0) {
            out += fmt::format(R"("unsampled_ns":{},)", sampling->unsampled_ns);
        }
    }
    if (const auto& sum = facts.calibration) {
        out +=
            fmt::format(R"("calibration":{{"events":{},"probes_ns":{},"interrupted_ns":{})",
                        sum->events, json_number(sum->probes_ns), json_number(sum->interrupted_ns));
        if (sum->hooked_calls > 0) {
            out += fmt::format(R"(,"hooked_calls":{},"hooks_ns":{})", sum->hooked_calls,
                               json_number(sum->hooks_ns));
        }
        out += "},";
    }
    if (facts.cut_from_ns > 0) {
        out += fmt::format(R"("cut_from_ns":{},)", facts.cut_from_ns);
    }
    out += facts.has_usage ? R"("thread_usage":true,)" : "";
    if (!facts.pauses.empty()) {
        append_list(out.append(R"("pauses":)"), facts.pauses, [&](const Pause& pause) {
            out += fmt::format("[{},{}]", pause.from_ns, pause.to_ns);
        });
        out += ',';
    }
    if (const auto& rule = facts.kept_slow) {
        append_json_string(out.append(R"("kept_slow":{"name":)"), rule->name);
        out += fmt::format(R"(,"least_ns":{}}},)", rule->least_ns);
    }
    if (!facts.warnings.empty()) {
        append_list(out.append(R"("warnings":)"), facts.warnings,
                    [&](const std::string& warning) { append_json_string(out, warning); });
        out += ',';
    }
    out += R"("clock":)";
    append_json_string(out, facts.clock);
    if (!facts.clock_fallback.empty()) {
        out += R"(,"clock_fallback":)";
        append_json_string(out, facts.clock_fallback);
    }
    for (const NameUse& use : facts.call_sites) {
        out += &use == facts.call_sites.data() ? ",\"call_sites\":[\n[" : ",\n[";
        append_json_string(out, use.name);
        append_json_string(out += ',', use.source.file);
        out += fmt::format(",{}]{}", use.source.line, &use == &facts.call_sites.back() ? "]" : "");
    }
    out += '}';
}

}  // namespace tare::detail
