#include "harness/runs/benchmark_json.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include <fmt/core.h>

#include "profiler/formats/lenient_json.hpp"

namespace tare::harness {
namespace {

using Json = nlohmann::json;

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
    std::string strict;
    detail::StrictJson{}.convert(text, true, strict);
    try {
        return Json::parse(strict);
    } catch (const Json::parse_error& error) {
        explain(strict, error.byte);
    } catch (const Json::out_of_range&) {
        throw std::runtime_error{"a number in the file is too large to be a measurement"};
    }
}

}  // namespace tare::harness
