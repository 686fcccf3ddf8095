#include "profiler/analysis/chrome_arguments.hpp"

#include <algorithm>
#include <array>

#include "profiler/formats/json_text.hpp"

namespace tare::detail {
namespace {

std::vector<InputText> inputs_from(const Json& arguments) {
    std::vector<InputText> inputs(at(arguments, "Input Dims").size());
    for (const auto& [key, member] : {std::pair{"Input Dims", &InputText::dims},
                                      {"Input Strides", &InputText::strides},
                                      {"Input type", &InputText::type},
                                      {"Concrete Inputs", &InputText::value}}) {
        const Json& list = at(arguments, key);
        const bool is_json = member == &InputText::dims || member == &InputText::strides;
        for (std::size_t i = 0; list.is_array() && i < std::min(list.size(), inputs.size()); ++i) {
            inputs[i].*member = is_json ? list[i].dump() : text_of(list[i]);
        }
    }
    return inputs;
}

int int_of(const Json& value) { return value.is_number_integer() ? value.get<int>() : -1; }

DeviceTime device_time_from(const Json& time) {
    if (!at(time, "ns").is_number_unsigned()) {
        return {time == "captured" ? DeviceTime::State::captured : DeviceTime::State::unresolved};
    }
    return {DeviceTime::State::timed, int_of(at(time, "device")),
            std::max<std::int64_t>(0, at(time, "ns").get<std::int64_t>()),
            count_of(at(time, "peak_bytes"))};
}

/// Those that are read into the span, and so written again from there.
bool is_understood(std::string_view key, const Json& event) {
    if (key == "depth") {  // Ours is only on events of no length.
        return at(event, "ph") != "B" && !(at(event, "dur").is_number() && at(event, "dur") > 0);
    }
    constexpr std::array<std::string_view, 9> keys{
        "Sequence number", "Fwd thread id", "Input Dims",  "Input Strides", "Input type",
        "Concrete Inputs", "unfinished",    "kernel_call", "device_time"};
    return std::ranges::find(keys, key) != keys.end();
}

void read_extras(const Json& event, Span& span, LoadedTrace& trace) {
    const Json& arguments = at(event, "args");
    Extras extras;
    if (const Json& category = at(event, "cat");
        category.is_string() && category != "user_annotation" && category != "async") {
        extras.category = trace.keep(text_of(category));
    }
    if (const Json& call = at(arguments, "kernel_call"); call.is_object()) {
        extras.kernel = {trace.keep(text_of(at(call, "tag"))),
                         std::max(0, int_of(at(call, "rank"))), int_of(at(call, "device"))};
    }
    if (const Json& time = at(arguments, "device_time");
        time.is_object() || time == "captured" || time == "unresolved") {
        extras.device = device_time_from(time);
    }
    for (auto member = arguments.begin(); arguments.is_object() && member != arguments.end();
         ++member) {
        if (!is_understood(member.key(), event)) {
            append_json_string(extras.arguments.append(","), member.key());
            extras.arguments.append(":").append(member->dump());
        }
    }
    if (!extras.category.empty() || extras.kernel || extras.device || !extras.arguments.empty()) {
        span.note = &trace.all_extras.emplace_back(std::move(extras));
    }
}

}  // namespace

const Json& at(const Json& object, const char* key) {
    static const Json nothing;
    const auto found = object.find(key);
    return found != object.end() ? *found : nothing;
}

std::string text_of(const Json& value) {
    if (value.is_string()) {
        return value.get<std::string>();
    }
    return value.is_null() ? "" : value.dump();
}

std::uint64_t count_of(const Json& value) {
    if (value.is_number_unsigned()) {
        return value.get<std::uint64_t>();
    }
    // Other programs may write 5 again as 5.0 or "5".
    const Json number = value.is_string() ? Json::parse(text_of(value), nullptr, false) : value;
    return number.is_number() && number >= 0 && number < 0x1p63 ? number.get<std::uint64_t>() : 0;
}

void read_arguments(const Json& event, std::uint32_t thread, Span& span, LoadedTrace& trace) {
    const Json& arguments = at(event, "args");
    span.unfinished = at(arguments, "unfinished") == true;
    const Json& depth = at(arguments, "depth");
    span.depth = depth.is_number_unsigned() ? depth.get<std::uint32_t>() : unknown_depth;
    if (const Json& number = at(arguments, "Sequence number"); number.is_number_unsigned()) {
        const auto forward = static_cast<std::uint32_t>(count_of(at(arguments, "Fwd thread id")));
        span.is_backward = forward != 0;
        span.link = {number.get<std::int64_t>(), span.is_backward ? forward : thread};
    }
    if (at(arguments, "Input Dims").is_array()) {
        span.inputs = &trace.input_lists.emplace_back(inputs_from(arguments));
    }
    read_extras(event, span, trace);
}

void add_end_arguments(Span& begin, const Span& end, LoadedTrace& trace) {
    const auto* const late = static_cast<const Extras*>(end.note);
    if (late == nullptr || late->arguments.empty()) {
        return;
    }
    Extras extras = begin.note != nullptr ? *static_cast<const Extras*>(begin.note) : Extras{};
    // Of two members with one key, the parser keeps the later.
    std::string members = extras.arguments + late->arguments + '}';
    members.front() = '{';
    extras.arguments = Json::parse(members).dump();
    extras.arguments.front() = ',';
    extras.arguments.pop_back();
    begin.note = &trace.all_extras.emplace_back(std::move(extras));
}

}  // namespace tare::detail
