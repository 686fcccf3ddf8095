#include "profiler/analysis/chrome/chrome_arguments.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "profiler/formats/writers.hpp"
#include "profiler/model/viewer_events.hpp"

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

/// Whether the argument is parsed into the span's fields, from which a writer regenerates it.
bool is_understood(std::string_view key, const Json& event) {
    if (key == "depth") {  // Ours is only on events of no length.
        return at(event, "ph") != "B" && !(at(event, "dur").is_number() && at(event, "dur") > 0);
    }
    if (key == "sampled") {  // Other tools may mean something else by it.
        return at(at(at(event, "args"), "sampled"), "self_variance").is_number();
    }
    constexpr std::array<std::string_view, 14> keys{
        "Sequence number", "Fwd thread id", "Input Dims",   "Input Strides", "Input type",
        "Concrete Inputs", "unfinished",    "kernel_call",  "device_time",   "unrecorded_ns",
        "begin_order",     "transfer_ns",   "thread_usage", "range_id"};
    return std::ranges::find(keys, key) != keys.end();
}

Argument argument_from(const std::string& key, const Json& value) {
    return value.is_string() ? Argument{key, text_of(value)}
                             : Argument{key, ForeignValue{value.dump()}};
}

/// Keeps the event's top-level members, except the standard members and `left_out`.
void keep_members(const Json& event, std::initializer_list<std::string_view> left_out, Span& span) {
    constexpr std::array<std::string_view, 8> usual{"ph",  "name", "cat", "pid",
                                                    "tid", "ts",   "dur", "args"};
    for (const auto& [key, value] : event.items()) {
        if (std::ranges::find(usual, key) == usual.end() &&
            std::ranges::find(left_out, key) == left_out.end() && (key != "s" || value != "t")) {
            span.edit_details().members.push_back(argument_from(key, value));
        }
    }
}

void read_details(const Json& event, Span& span) {
    const Json& arguments = at(event, "args");
    if (const Json& category = at(event, "cat");
        category.is_string() && category != "user_annotation" && category != "async") {
        span.edit_details().category = text_of(category);
    }
    if (at(arguments, "Input Dims").is_array()) {
        span.edit_details().inputs = inputs_from(arguments);
    }
    if (const Json& call = at(arguments, "kernel_call"); call.is_object()) {
        span.edit_details().kernel = {text_of(at(call, "tag")),
                                      std::max(0, int_of(at(call, "rank"))),
                                      int_of(at(call, "device"))};
    }
    if (const Json& time = at(arguments, "device_time");
        time.is_object() || time == "captured" || time == "unresolved") {
        span.edit_details().device = device_time_from(time);
    }
    if (const auto time = static_cast<std::int64_t>(count_of(at(arguments, "unrecorded_ns")));
        time > 0) {
        span.edit_details().unrecorded_ns = time;
    }
    if (const auto time = static_cast<std::int64_t>(count_of(at(arguments, "transfer_ns")));
        time > 0) {
        span.edit_details().transfer_ns = time;
    }
    if (const Json& sampled = at(arguments, "sampled"); is_understood("sampled", event)) {
        span.edit_details().sampled = {
            count_of(at(sampled, "calls")), at(sampled, "self_variance").get<double>(),
            nanoseconds_of(at(sampled, "unsampled_ns")), nanoseconds_of(at(sampled, "off_cpu_ns"))};
    }
    if (const Json& given = at(arguments, "thread_usage"); given.is_object()) {
        ThreadUsage& usage = span.edit_details().usage.emplace();
        for (const auto& [key, member] : usage_figures) {
            usage.*member = std::min(ThreadUsage::most, nanoseconds_of(at(given, key)));
        }
    }
    if (const Json& id = at(arguments, "range_id"); !id.is_null()) {
        span.edit_details().id = text_of(id);
    }
    for (auto member = arguments.begin(); arguments.is_object() && member != arguments.end();
         ++member) {
        if (!is_understood(member.key(), event)) {
            span.edit_details().arguments.push_back(argument_from(member.key(), *member));
        }
    }
    // Asynchronous spans get new ids, and a writer works the CPU time out from the usage.
    keep_members(
        event, {"id", "id2", "scope", overhead_key, span.usage() != nullptr ? "tdur" : "id"}, span);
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

namespace {

/// Other programs may write 5 again as 5.0 or "5".
Json without_quotes(const Json& value) {
    return value.is_string() ? Json::parse(text_of(value), nullptr, false) : value;
}

}  // namespace

double real_of(const Json& value) {
    const Json number = without_quotes(value);
    return number.is_number() ? number.get<double>() : 0;
}

std::uint64_t count_of(const Json& value) {
    if (value.is_number_unsigned()) {
        return value.get<std::uint64_t>();
    }
    const Json number = without_quotes(value);
    return number.is_number() && number >= 0 && number < 0x1p63 ? number.get<std::uint64_t>() : 0;
}

std::int64_t nanoseconds_of(const Json& value) {
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(count_of(value), std::numeric_limits<std::int64_t>::max()));
}

void read_arguments(const Json& event, std::uint32_t thread, Span& span) {
    const Json& arguments = at(event, "args");
    span.overhead_ns = nanoseconds_of(at(event, overhead_key));
    span.unfinished = at(arguments, "unfinished") == true;
    const Json& depth = at(arguments, "depth");
    span.depth = depth.is_number_unsigned() ? depth.get<std::uint32_t>() : unknown_depth;
    if (const Json& number = at(arguments, "Sequence number"); number.is_number_unsigned()) {
        const auto forward = static_cast<std::uint32_t>(count_of(at(arguments, "Fwd thread id")));
        span.is_backward = forward != 0;
        span.link = {number.get<std::int64_t>(), span.is_backward ? forward : thread};
    }
    read_details(event, span);
}

bool is_for_viewers_alone(const Json& event) {
    const Json& arguments = at(event, "args");
    const std::string name = text_of(at(event, "name"));
    // Clang's -ftime-trace ends with the sum of each kind of range, as if that were one more.
    const bool is_clangs_total = name.starts_with("Total ") && arguments.contains("avg ms");
    // Bazel repeats the actions of its critical path on a lane of their own.
    const bool is_bazels_repeat = at(event, "cat") == "critical path component";
    return is_clangs_total || is_bazels_repeat || at(arguments, for_viewers_key) == true ||
           is_profiler_marker(text_of(at(event, "cat")), name);
}

void keep_uninterpreted(const Json& event, Span& span) {
    Details& details = span.edit_details();
    details.phase = text_of(at(event, "ph"));
    details.category = text_of(at(event, "cat"));
    if (const Json& arguments = at(event, "args"); arguments.is_object()) {
        for (const auto& [key, value] : arguments.items()) {
            details.arguments.push_back(argument_from(key, value));
        }
    }
    keep_members(event, {overhead_key}, span);
}

void add_end_arguments(Span& begin, const Span& end) {
    if (end.details == nullptr || end.details->arguments.empty()) {
        return;
    }
    // If a key is repeated, the later value wins.
    std::vector<Argument>& arguments = begin.edit_details().arguments;
    arguments.insert(arguments.begin(), end.details->arguments.begin(),
                     end.details->arguments.end());
    std::ranges::stable_sort(arguments, {}, &Argument::key);
    arguments.erase(std::ranges::unique(arguments, {}, &Argument::key).begin(), arguments.end());
}

}  // namespace tare::detail
