#include "profiler/analysis/chrome/event_batch.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "profiler/analysis/chrome/known_openings.hpp"
#include "profiler/analysis/strict_json.hpp"

namespace tare::detail {
namespace {

namespace ondemand = simdjson::ondemand;
using ondemand::json_type;

/// Parses the digits if possible: a double cannot hold a Unix time in µs to the nanosecond.
std::optional<std::int64_t> to_nanoseconds(double microseconds, std::string_view text) {
    constexpr double most_microseconds = 4e15;  // So that a start plus a length cannot overflow.
    if (!(std::abs(microseconds) < most_microseconds)) {
        return std::nullopt;
    }
    if (std::ranges::any_of(text, [](char character) { return character > '9'; })) {
        return std::llround(microseconds * 1000);
    }
    std::int64_t value = 0;
    int decimals = -1;
    bool rounds_up = false;
    for (const char character : text.substr(text.starts_with('-') ? 1 : 0)) {
        if (character < '0' || character > '9') {
            decimals = 0;
        } else if (decimals == 3) {
            rounds_up = character >= '5';
            break;
        } else {
            value = value * 10 + (character - '0');
            decimals += decimals >= 0 ? 1 : 0;
        }
    }
    for (decimals = std::max(decimals, 0); decimals < 3; ++decimals) {
        value *= 10;
    }
    value += rounds_up ? 1 : 0;
    return text.starts_with('-') ? -value : value;
}

std::string_view token_of(ondemand::value& value) {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && token.back() <= ' ') {
        token.remove_suffix(1);
    }
    return token;
}

Json json_of(ondemand::value value) {
    switch (value.type()) {
        case json_type::object: {
            Json object = Json::object();
            for (ondemand::field field : value.get_object()) {
                Json& member = object[std::string{field.unescaped_key().value()}];
                member = json_of(field.value());
            }
            return object;
        }
        case json_type::array: {
            Json array = Json::array();
            for (auto item : value.get_array()) {
                array.push_back(json_of(item.value()));
            }
            return array;
        }
        case json_type::string:
            return value.get_string().value();
        default:
            // Other numbers are left to nlohmann, which also takes an integer beyond 64 bits.
            if (std::uint64_t count = 0; value.get_uint64().get(count) == simdjson::SUCCESS) {
                return count;
            }
            return Json::parse(token_of(value));
    }
}

std::optional<std::int64_t> time_of(ondemand::value value) {
    if (value.type() == json_type::number) {
        const std::string_view token = token_of(value);
        return to_nanoseconds(value.get_double(), token);
    }
    // Some tools quote their times.
    const Json found = json_of(value);
    const std::string text = found.is_string() ? found.get<std::string>() : "";
    const Json number = Json::parse(text, nullptr, false);
    return number.is_number() && text.find_first_of(" \t\r\n") == std::string::npos
               ? to_nanoseconds(number.get<double>(), text)
               : std::nullopt;
}

/// Reads an event's usual members without building any Json, which takes most of the time.
class EventReader {
public:
    void read(ondemand::object event) {
        is_object_ = true;
        for (ondemand::field field : event) {
            const std::string_view key = field.unescaped_key();
            if (!take_usual(key, field.value())) {
                Json& member = others_[std::string{key}];
                member = json_of(field.value());
            }
        }
    }

    [[nodiscard]] std::optional<PlainRange> plain_range() const {
        if (others_.is_null() && phase_ == "X" && process_ && thread_ && start_ns_ && length_ns_ &&
            *length_ns_ >= 0) {
            return PlainRange{name_.value_or(""),
                              category_.value_or("user_annotation"),
                              *process_,
                              *thread_,
                              *start_ns_,
                              *length_ns_,
                              overhead_ns_.value_or(0)};
        }
        return std::nullopt;
    }

    const Json& whole_event() {
        const auto put = [&](const char* key, const auto& value) {
            if (value) {
                others_[key] = *value;
            }
        };
        if (is_object_ && others_.is_null()) {
            others_ = Json::object();
        }
        put("ph", phase_);
        put("name", name_);
        put("cat", category_);
        put("pid", process_);
        put("tid", thread_);
        put("ts", start_ns_);
        put("dur", length_ns_);
        put(overhead_key, overhead_ns_);
        return others_;
    }

private:
    bool take_usual(std::string_view key, ondemand::value& value) {
        if (key == "ts" || key == "dur") {
            (key == "ts" ? start_ns_ : length_ns_) = time_of(value);
            return true;
        }
        if (std::uint64_t id = 0;
            (key == "pid" || key == "tid") && value.get_uint64().get(id) == simdjson::SUCCESS) {
            (key == "pid" ? process_ : thread_) = id;
            return true;
        }
        if (std::int64_t time_ns = 0;
            key == overhead_key && value.get_int64().get(time_ns) == simdjson::SUCCESS) {
            overhead_ns_ = std::max<std::int64_t>(0, time_ns);
            return true;
        }
        if ((key == "ph" || key == "name" || key == "cat") && value.type() == json_type::string) {
            (key == "ph" ? phase_ : key == "name" ? name_ : category_) = value.get_string().value();
            return true;
        }
        return false;
    }

    std::optional<std::string_view> phase_;
    std::optional<std::string_view> name_;
    std::optional<std::string_view> category_;
    std::optional<std::uint64_t> process_;
    std::optional<std::uint64_t> thread_;
    std::optional<std::int64_t> overhead_ns_;
    std::optional<std::int64_t> start_ns_;
    std::optional<std::int64_t> length_ns_;
    bool is_object_ = false;
    Json others_;
};

std::string made_strict(std::string_view text) {
    std::string strict;
    StrictJson{}.convert(text, true, strict);
    return strict;
}

}  // namespace

struct EventBatch::Parser {
    ondemand::parser simd;
    KnownOpenings openings;
    /// If set, the next event is cached under this opening.
    std::string_view new_opening;

    /// Returns how many of the array's `count` events the sink got before one could not be parsed.
    std::size_t give_events(std::string& array, std::size_t count, ChromeEventSink& sink) {
        std::size_t given = 0;
        array.reserve(array.size() + simdjson::SIMDJSON_PADDING);
        try {
            ondemand::document document =
                simd.iterate(array.data(), array.size(), array.capacity());
            for (ondemand::value event : document.get_array()) {
                EventReader reader;
                event.type() == json_type::object ? reader.read(event.get_object())
                                                  : static_cast<void>(json_of(event));
                if (const std::optional<PlainRange> range = reader.plain_range()) {
                    if (!new_opening.empty()) {
                        openings.add(new_opening, *range);
                    }
                    sink.add(*range);
                } else {
                    sink.add(reader.whole_event());
                }
                if (++given == count) {
                    break;
                }
            }
            return given;
        } catch (const simdjson::simdjson_error&) {
            return given;
        } catch (const Json::exception&) {
            return given;
        }
    }
};

EventBatch::EventBatch(ChromeEventSink& sink) : sink_{sink}, parser_{std::make_unique<Parser>()} {}

EventBatch::~EventBatch() = default;

void EventBatch::add(std::string_view event, std::size_t line) {
    const std::optional<KnownOpenings::Parts> parts = KnownOpenings::parts_of(event);
    if (const PlainRange* const known = parts ? parser_->openings.find(parts->opening) : nullptr;
        parts && known != nullptr) {
        parse();
        sink_.add(PlainRange{known->name, known->category, known->process, known->thread,
                             parts->start_ns, parts->length_ns, parts->overhead_ns});
        return;
    }
    const bool is_learnt = parts && !parser_->openings.is_full();
    if (is_learnt) {
        parse();
        parser_->new_opening = parts->opening;
    }
    text_ += text_.empty() ? '[' : ',';
    places_.push_back({text_.size(), event.size(), line});
    text_ += event;
    if (is_learnt || text_.size() >= std::size_t{128} << 10) {
        parse();
        parser_->new_opening = {};
    }
}

void EventBatch::parse() {
    const std::size_t given =
        places_.empty() ? 0 : parser_->give_events(text_ += ']', places_.size(), sink_);
    // The rest one by one, as real tools write NaN, and bytes that are not UTF-8.
    for (const auto& [start, size, line] : std::span{places_}.subspan(given)) {
        const std::string_view event = std::string_view{text_}.substr(start, size);
        if (std::string alone = '[' + made_strict(event) + ']';
            parser_->give_events(alone, 1, sink_) == 0) {
            refuse_json(line, event);
        }
    }
    text_.clear();
    places_.clear();
}

Json parse_small_json(std::string_view text, std::size_t line) {
    Json value = Json::parse(made_strict(text), nullptr, false);
    if (value.is_discarded()) {
        refuse_json(line, text);
    }
    return value;
}

void refuse_json(std::size_t line, std::string_view text) {
    for (std::size_t at = 0;
         (at = text.find('\\', at)) < text.size() - 1 && at != std::string_view::npos; at += 2) {
        const std::string_view escape = text.substr(at, 6);
        const bool is_code =
            escape.size() == 6 &&
            escape.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
        if (escape[1] == 'u'
                ? !is_code
                : std::string_view{"\"\\/bfnrt"}.find(escape[1]) == std::string_view::npos) {
            throw std::runtime_error{fmt::format(
                "line {}: a backslash is not escaped, in {}. JSON needs each backslash of a "
                "Windows path doubled",
                line + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')),
                escape.substr(0, 2))};
        }
    }
    throw std::runtime_error{fmt::format(
        "line {}: this is not valid JSON. Was the file edited, or other output mixed into it?",
        line)};
}

}  // namespace tare::detail
