#include "harness/runs/run_reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "harness/runs/benchmark_json.hpp"
#include "profiler/formats/lenient_json.hpp"

namespace tare::harness {
namespace {

using Json = nlohmann::json;

const Json& member(const Json& object, const char* key, bool (Json::*is_right)() const noexcept,
                   std::string_view what) {
    const auto found = object.find(key);
    if (found == object.end() || !((*found).*is_right)()) {
        throw std::runtime_error{fmt::format("\"{}\" is missing, or is not {}", key, what)};
    }
    return *found;
}

std::string text_at(const Json& object, const char* key) {
    return member(object, key, &Json::is_string, "text").get<std::string>();
}

double nanoseconds_in(const std::string& unit) {
    const std::map<std::string, double> units{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    const auto found = units.find(unit);
    if (found == units.end()) {
        throw std::runtime_error{fmt::format("\"{}\" is not a time unit", unit)};
    }
    return found->second;
}

/// Whatever Google Benchmark did not put in a row is a counter.
bool is_counter(std::string_view key) {
    constexpr std::array<std::string_view, 15> built_in{"name",
                                                        "family_index",
                                                        "per_family_instance_index",
                                                        "run_name",
                                                        "run_type",
                                                        "repetitions",
                                                        "repetition_index",
                                                        "threads",
                                                        "aggregate_name",
                                                        "aggregate_unit",
                                                        "iterations",
                                                        "real_time",
                                                        "cpu_time",
                                                        "time_unit",
                                                        "label"};
    return std::ranges::find(built_in, key) == built_in.end();
}

Entry entry_from(const Json& row) {
    Entry entry;
    entry.name = text_at(row, "run_name");
    entry.position = member(row, "family_index", &Json::is_number, "a number").get<std::int64_t>();
    if (row.contains("error_message")) {
        entry.error = text_at(row, "error_message");
        entry.error = entry.error.empty() ? "no reason was given" : entry.error;
        return entry;
    }
    if (text_at(row, "run_type") == "aggregate") {
        entry.aggregate = text_at(row, "aggregate_name");
        if (entry.aggregate != "mean") {
            return entry;
        }
    }
    entry.real_time_ns = member(row, "real_time", &Json::is_number, "a number").get<double>() *
                         nanoseconds_in(text_at(row, "time_unit"));
    for (const char* needed :
         {"overhead_ns", "overhead_lo_ns", "overhead_hi_ns", "baseline_ns", "ranges"}) {
        member(row, needed, &Json::is_number, "a number");
    }
    for (const auto& [key, value] : row.items()) {
        if (value.is_null()) {
            entry.counters[key] = std::numeric_limits<double>::quiet_NaN();
        } else if (is_counter(key)) {
            entry.counters[key] =
                member(row, key.c_str(), &Json::is_number, "a number").get<double>();
        }
    }
    return entry;
}

Context context_from(const Json& document) {
    if (!document.contains("context") || !document.contains("benchmarks")) {
        throw std::runtime_error{document.contains("traceEvents")
                                     ? "this is a trace, not a run of bench_profiler"
                                     : "this is JSON, but not a run of bench_profiler"};
    }
    Context context;
    for (const auto& [key, value] :
         member(document, "context", &Json::is_object, "an object").items()) {
        context[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
    const auto format = context.find(context_key::format);
    if (format == context.end()) {
        throw std::runtime_error{
            "this comes from another Google Benchmark program: its context has no tare_format"};
    }
    if (format->second != std::to_string(run_format_version)) {
        throw std::runtime_error{
            fmt::format("this run has format {}, and this tare reads format {}. Use a newer tare",
                        format->second, run_format_version)};
    }
    return context;
}

std::string read_limited(const std::filesystem::path& path) {
    const auto close = [](std::FILE* open) { static_cast<void>(std::fclose(open)); };
    const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "rb")};
    std::string text;
    std::array<char, 65536> piece{};
    while (file != nullptr && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
        if (text.size() > max_run_bytes) {
            throw std::runtime_error{
                fmt::format("the file is over the limit of {} MiB for a run", max_run_bytes >> 20)};
        }
    }
    if (file == nullptr || std::ferror(file.get()) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }
    return text;
}

}  // namespace

Run parse_run(std::string_view text) {
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
        throw std::runtime_error{
            "the file is empty. Google Benchmark writes nothing when --benchmark_filter matches no "
            "benchmark"};
    }
    detail::require_utf8(text);
    const Json document = parse_benchmark_json(text);
    Context context = context_from(document);
    std::vector<Entry> entries;
    for (const Json& row : member(document, "benchmarks", &Json::is_array, "a list")) {
        try {
            entries.push_back(entry_from(row));
        } catch (const std::runtime_error& error) {
            throw std::runtime_error{
                fmt::format("benchmark {}: {}", entries.size() + 1, error.what())};
        }
    }
    if (entries.empty()) {
        throw std::runtime_error{"the run holds no benchmark"};
    }
    return make_run(std::move(context), std::move(entries));
}

Run read_run(const std::filesystem::path& path) {
    try {
        return parse_run(read_limited(path));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{fmt::format("{}: {}", path.string(), error.what())};
    }
}

}  // namespace tare::harness
