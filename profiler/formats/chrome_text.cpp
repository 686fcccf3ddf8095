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

void append_inputs(std::string& out, std::string_view key, const std::vector<InputText>& inputs,
                   std::string InputText::* member, bool quoted) {
    out.append(",\"").append(key).append("\":[");
    for (const InputText& input : inputs) {
        out += &input != inputs.data() ? "," : "";
        if (quoted) {
            append_json_string(out, input.*member);
        } else {
            out += input.*member;
        }
    }
    out += ']';
}

}  // namespace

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
    if (details.unrecorded_ns > 0) {
        fmt::format_to(end, R"(,"unrecorded_ns":{})", details.unrecorded_ns);
    }
    if (const auto& sampled = details.sampled) {
        fmt::format_to(end, R"(,"sampled":{{"calls":{},"self_variance":{})", sampled->calls,
                       json_number(sampled->self_variance));
        out += sampled->unsampled_ns > 0
                   ? fmt::format(R"(,"unsampled_ns":{}}})", sampled->unsampled_ns)
                   : "}";
    }
    if (details.transfer_ns > 0) {
        fmt::format_to(end, R"(,"transfer_ns":{})", details.transfer_ns);
    }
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
            fmt::format(R"("calibration":{{"events":{},"probes_ns":{},"interrupted_ns":{}}},)",
                        sum->events, json_number(sum->probes_ns), json_number(sum->interrupted_ns));
    }
    if (facts.cut_from_ns > 0) {
        out += fmt::format(R"("cut_from_ns":{},)", facts.cut_from_ns);
    }
    for (const std::string& warning : facts.warnings) {
        append_json_string(out += &warning == facts.warnings.data() ? R"("warnings":[)" : "",
                           warning);
        out += &warning == &facts.warnings.back() ? "]," : ",";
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
