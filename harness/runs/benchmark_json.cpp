#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/benchmark_formats.hpp"
#include "harness/runs/json_document.hpp"
#include "harness/runs/text_file.hpp"

namespace tare::harness {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::size_t find_library_object(std::string_view text) {
    for (std::size_t at = text.find('{'); at != std::string_view::npos;
         at = text.find('{', at + 1)) {
        const std::string_view key =
            text.substr(std::min(text.size(), text.find_first_not_of(blanks, at + 1)));
        if (key.starts_with("\"context\"") || key.starts_with("\"benchmarks\"")) {
            return at;
        }
    }
    return std::string_view::npos;
}

/// Whatever Google Benchmark did not put in a row is a counter.
bool is_counter(const std::string& key) {
    static const std::set<std::string> built_in{"family_index", "per_family_instance_index",
                                                "repetitions",  "repetition_index",
                                                "threads",      "iterations",
                                                "real_time",    "cpu_time"};
    return !built_in.contains(key);
}

double number_or(const Json& row, const char* key, double otherwise) {
    return row.contains(key) && !row[key].is_null() ? number_at(row, key) : otherwise;
}

Entry entry_from(const Json& row) {
    Entry entry;
    entry.name = text_at(row, row.contains("run_name") ? "run_name" : "name");
    entry.position =
        static_cast<std::int64_t>(std::clamp(number_or(row, "family_index", 0), 0.0, 1e15));
    entry.is_threaded = number_or(row, "threads", 1) > 1;
    entry.is_skipped = row.value("skipped", Json{}) == true;
    if (entry.is_skipped || row.value("error_occurred", Json{}) == true) {
        const char* const key = entry.is_skipped ? "skip_message" : "error_message";
        entry.error = row.contains(key) ? text_at(row, key) : "";
        entry.error = entry.error.empty() ? "no reason was given" : entry.error;
        return entry;
    }
    if (row.value("run_type", Json{}) == "aggregate") {
        entry.aggregate = text_at(row, "aggregate_name");
    }
    entry.iterations = number_or(row, "iterations", 0);
    entry.real_time_ns = number_at(row, "real_time");
    const double unit_ns = nanoseconds_in(text_at(row, "time_unit"));
    entry.real_time_ns *= unit_ns;
    entry.cpu_time_ns =
        number_or(row, "cpu_time", std::numeric_limits<double>::quiet_NaN()) * unit_ns;
    for (const auto& [key, value] : row.items()) {
        if ((value.is_number() || value.is_null()) && is_counter(key)) {
            entry.counters[key] = number_at(row, key.c_str());
        }
    }
    return entry;
}

Context context_from(const Json& document) {
    Context context;
    const Json given = document.value("context", Json{});
    for (const auto& [key, value] : given.items()) {
        context[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
    if (given.contains(context_key::cpu_count)) {
        context[context_key::cpu_count] =
            fmt::format("{:g}", number_at(given, context_key::cpu_count));
    }
    std::string caches;
    for (const Json& cache : given.contains("caches") ? given["caches"] : Json{}) {
        if (cache.contains("level") && cache.contains("size")) {
            caches += fmt::format("{}L{} {:.0f} KiB", caches.empty() ? "" : ", ",
                                  number_at(cache, "level"), number_at(cache, "size") / 1024);
        }
    }
    context[context_key::caches] = caches;
    // From 1.8.4 on, the library gives its version.
    context.try_emplace(context_key::library_version, "before 1.8.4");
    return context;
}

/// Two benchmarks may be registered under one name. Each has a first repetition of its own.
void part_namesakes(const std::vector<const Json*>& rows, Results& results) {
    using Place = std::pair<double, double>;
    const auto place_of = [&](std::size_t row) {
        return Place{number_or(*rows[row], "family_index", 0),
                     number_or(*rows[row], "per_family_instance_index", 0)};
    };
    std::map<std::string, std::map<Place, std::size_t>> places;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (number_or(*rows[row], "repetition_index",
                      rows[row]->contains("aggregate_name") ? 0 : 1) == 0) {
            places[results.entries[row].name].try_emplace(place_of(row));
        }
    }
    for (auto& [name, each] : places) {
        std::size_t count = 0;
        for (auto& [place, number] : each) {
            number = ++count;
        }
        if (count > 1) {
            results.warnings.push_back(fmt::format(
                "{} benchmarks have the duplicate name \"{}\". They are numbered in order.", count,
                name));
        }
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::string& name = results.entries[row].name;
        if (const std::size_t number = places[name][place_of(row)]; number > 1) {
            name += fmt::format(" #{}", number);
        }
    }
}

}  // namespace

std::size_t find_benchmark_json(std::string_view text) {
    const std::size_t first = text.find_first_not_of(blanks);
    const std::size_t own = find_library_object(text);
    const bool opens_json =
        first != std::string_view::npos && (text[first] == '{' || text[first] == '[');
    // A log line may open with a bracket too, so that is only a last resort.
    return own == std::string_view::npos && opens_json &&
                   text.find("real_time,") == std::string_view::npos
               ? first
               : own;
}

Results parse_benchmark_json(std::string_view text, std::size_t start) {
    const JsonDocument document = parse_json_document(text, start);
    if (!document.value.contains("benchmarks")) {
        throw std::runtime_error{
            document.value.contains("traceEvents")
                ? "this is a trace, not a run of a benchmark. tare summary reads it"
                : "this is JSON, but not a run of a Google Benchmark program"};
    }
    if (find_library_object(document.rest) != std::string_view::npos) {
        throw std::runtime_error{
            "the file holds more than one run. Save each to a file of its own, and give their "
            "folder"};
    }
    Results results{context_from(document.value), {}, {}};
    std::vector<const Json*> rows;
    std::size_t number = 0;
    for (const Json& row : list_at(document.value, "benchmarks")) {
        ++number;
        if (row.contains("real_time") ||
            !(row.contains("big_o") || row.contains("rms"))) {  // A fitted complexity has no times.
            results.entries.push_back(
                at_place(fmt::format("benchmark {}", number), [&] { return entry_from(row); }));
            rows.push_back(&row);
        }
    }
    if (!rows.empty() && !rows.front()->contains("run_type")) {
        find_aggregates(results.entries);
    }
    part_namesakes(rows, results);
    return results;
}

}  // namespace tare::harness
