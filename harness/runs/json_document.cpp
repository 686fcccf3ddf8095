#include "harness/runs/json_document.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <vector>

#include <fmt/format.h>

#include "profiler/analysis/strict_json.hpp"

namespace tare::harness {
namespace {

/// Whether the value on `line` is a number with a comma or a second point inside it.
bool has_local_number(std::string_view line) {
    const std::size_t colon = line.rfind("\": ");
    if (colon == std::string_view::npos || line.find('"', colon + 1) != std::string_view::npos) {
        return false;
    }
    std::string_view value = line.substr(colon + 3);
    value = value.substr(0, value.find_last_of("0123456789") + 1);
    return !value.starts_with('[') &&
           (value.find_first_of(",'\xA0\xAF") != std::string_view::npos ||
            std::ranges::count(value, '.') > 1);
}

[[noreturn]] void explain(std::string_view text, std::size_t byte, bool is_overflow) {
    const std::string_view before =
        text.substr(0, std::clamp<std::size_t>(byte, 1, text.size()) - 1);
    const std::size_t start = before.rfind('\n') + 1;
    const char* cause =
        "this is not valid JSON. Was the file edited, or other output mixed into it? "
        "--benchmark_out=FILE keeps them apart";
    if (is_overflow) {
        cause = "a number is too large to be a measurement";
    } else if (byte > text.size()) {
        cause = "the file is cut off. Its program may have been stopped part-way";
    } else if (has_local_number(text.substr(start, text.find('\n', start) - start))) {
        cause =
            "this number is written for a locale, and so 1.000 could be one or a thousand. Run "
            "the benchmark again with LC_ALL=C";
    }
    throw std::runtime_error{
        fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, cause)};
}

/// The library's own builder keeps the last of two equal keys.
class Builder final : public Json::json_sax_t {
public:
    Builder(std::string_view text, Json& root) : text_{text}, slot_{&root} {}

    bool null() override { return put(nullptr); }
    bool boolean(bool value) override { return put(value); }
    bool number_integer(std::int64_t value) override { return put(value); }
    bool number_unsigned(std::uint64_t value) override { return put(value); }
    bool number_float(double value, const std::string& /*text*/) override { return put(value); }
    bool string(std::string& text) override { return put(std::move(text)); }
    bool binary(Json::binary_t& /*value*/) override { return false; }
    bool key(std::string& text) override {
        const auto [member, is_new] = open_.back()->emplace(text, nullptr);
        slot_ = is_new ? &*member : &repeated_.emplace_back();
        return true;
    }
    bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
    bool end_object() override { return end_array(); }
    bool end_array() override {
        open_.pop_back();
        return true;
    }
    bool parse_error(std::size_t byte, const std::string& /*token*/,
                     const Json::exception& error) override {
        explain(text_, byte, dynamic_cast<const Json::out_of_range*>(&error) != nullptr);
    }

private:
    bool put(Json value) {
        if (++values_ > max_json_values) {
            throw std::runtime_error{fmt::format("the file is over the limit of {} million values",
                                                 max_json_values / 1'000'000)};
        }
        if (!open_.empty() && open_.back()->is_array()) {
            slot_ = &open_.back()->emplace_back();
        }
        *slot_ = std::move(value);
        return true;
    }

    bool open(Json container) {
        put(std::move(container));
        open_.push_back(slot_);
        return true;
    }

    std::string_view text_;
    Json* slot_;
    std::size_t values_ = 0;
    std::vector<Json*> open_;
    std::deque<Json> repeated_;
};

const Json& member(const Json& object, const char* key, bool (*is_right)(const Json&),
                   std::string_view what) {
    const auto found = object.find(key);
    if (found == object.end() || !is_right(*found)) {
        throw std::runtime_error{fmt::format("\"{}\" is missing, or is not {}", key, what)};
    }
    return *found;
}

}  // namespace

JsonDocument parse_json_document(std::string_view text, std::size_t start) {
    // Blank lines stand for those before the start, so that errors give the file's own line.
    std::string strict(static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n')),
                       '\n');
    detail::StrictJson{}.convert(text.substr(start), true, strict);
    if (strict.find_first_not_of(" \t\r\n") == std::string::npos) {
        throw std::runtime_error{"the file is empty"};
    }
    JsonDocument document;
    Builder builder{strict, document.value};
    std::istringstream input{strict};
    Json::sax_parse(input, &builder, Json::input_format_t::json, false);
    std::getline(input, document.rest, '\0');
    return document;
}

Json parse_own_json(std::string_view text, const char* format_key, int version) {
    JsonDocument document = parse_json_document(text);
    if (document.rest.find_first_not_of(" \t\r\n") != std::string::npos) {
        throw std::runtime_error{"there is more text after the end of the JSON"};
    }
    if (const double found = number_at(document.value, format_key);
        found < 1 || found > version || found != std::floor(found)) {
        throw std::runtime_error{
            fmt::format("it has format {}, and this tare reads up to format {}. Use a newer tare",
                        found, version)};
    }
    return std::move(document.value);
}

std::string text_at(const Json& object, const char* key) {
    return member(object, key, [](const Json& value) { return value.is_string(); }, "text");
}

double number_at(const Json& object, const char* key) {
    const Json& number = member(
        object, key, [](const Json& value) { return value.is_number() || value.is_null(); },
        "a number");
    return number.is_null() ? std::numeric_limits<double>::quiet_NaN() : number.get<double>();
}

const Json& list_at(const Json& object, const char* key) {
    return member(object, key, [](const Json& value) { return value.is_array(); }, "a list");
}

}  // namespace tare::harness
