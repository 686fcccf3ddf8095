#include "harness/runs/benchmark_json.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include <fmt/core.h>

#include "profiler/formats/json_text.hpp"

namespace tare::harness {
namespace {

using Json = nlohmann::json;

/// Copies one character of a string's inside to `out`, made strict. Returns the bytes it took.
std::size_t copy_in_string(std::string_view text, std::string& out) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::size_t length = byte == '\\' ? 2 : detail::utf8_length(text);
    if (length == 0 || (byte < 0x20 && byte != '\n')) {
        out += fmt::format("\\u{:04x}", length == 0 ? 0xFFFD : int{byte});
        return 1;
    }
    out += text.substr(0, length);
    return std::min(length, text.size());
}

/// Strict JSON with the same line numbers.
std::string make_strict(std::string_view text) {
    constexpr std::array<std::string_view, 4> non_finite{"NaN", "-NaN", "Infinity", "-Infinity"};
    std::string out;
    out.reserve(text.size());
    bool in_string = false;
    int depth = 0;
    while (!text.empty()) {
        const char first = text.front();
        std::size_t taken = 1;
        if (in_string && first != '"') {
            taken = copy_in_string(text, out);
        } else if (const auto* word = std::ranges::find_if(
                       non_finite, [&](std::string_view w) { return text.starts_with(w); });
                   word != non_finite.end()) {
            out += "null";
            taken = word->size();
        } else {
            in_string = in_string != (first == '"');
            depth += static_cast<int>(first == '[' || first == '{') -
                     static_cast<int>(first == ']' || first == '}');
            if (depth > max_json_depth) {
                throw std::runtime_error{
                    fmt::format("line {}: nested more than {} deep, which no benchmark run is",
                                std::ranges::count(out, '\n') + 1, max_json_depth)};
            }
            out += first;
        }
        text.remove_prefix(taken);
    }
    return out;
}

[[noreturn]] void explain(std::string_view text, std::size_t byte) {
    const std::size_t at = std::min(byte, text.size());
    const auto line = std::ranges::count(text.substr(0, at > 0 ? at - 1 : 0), '\n') + 1;
    const std::size_t start = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    if (start == std::string_view::npos || (text[start] != '{' && text[start] != '[')) {
        throw std::runtime_error{
            "this is not JSON. Save a run with bench_profiler --benchmark_out=FILE.json"};
    }
    if (byte > text.size()) {
        throw std::runtime_error{fmt::format(
            "line {}: the file is cut off. The benchmark may have been stopped part-way", line)};
    }
    throw std::runtime_error{fmt::format(
        "line {}: this is not valid JSON. Was the file edited, or other output mixed into it?",
        line)};
}

}  // namespace

Json parse_benchmark_json(std::string_view text) {
    const std::string strict = make_strict(text);
    try {
        return Json::parse(strict);
    } catch (const Json::parse_error& error) {
        explain(strict, error.byte);
    } catch (const Json::out_of_range&) {
        throw std::runtime_error{"a number in the file is too large to be a measurement"};
    }
}

}  // namespace tare::harness
