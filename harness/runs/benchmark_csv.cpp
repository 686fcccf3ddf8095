#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/benchmark_formats.hpp"
#include "harness/runs/csv_table.hpp"
#include "harness/runs/text_file.hpp"

namespace tare::harness {
namespace {

std::string heading_of(std::string text) {
    std::erase(text, ' ');
    for (char& letter : text) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return text;
}

std::string_view line_at(std::string_view text, std::size_t start) {
    return text.substr(start, text.find_first_of("\r\n", start) - start);
}

char separator_of(std::string_view headings) {
    return std::ranges::max({',', ';', '\t', '|'}, {},
                            [&](char mark) { return std::ranges::count(headings, mark); });
}

/// The machine, and the context that the program added.
Context context_from(std::string_view preamble, char separator) {
    Context context;
    std::istringstream lines{std::string{preamble}};
    for (std::string line; std::getline(lines, line);) {
        line.erase(line.find_last_not_of(std::string{separator, '\r', '"'}) + 1);
        line.erase(0, line.find_first_not_of('"'));
        if (const std::size_t size = line.find(" KiB"); line.starts_with("  L") && size != npos) {
            const std::size_t digits = line.rfind(' ', size - 1);
            std::string& caches = context[context_key::caches];
            caches += fmt::format("{}{}{} KiB", caches.empty() ? "" : ", ", line.substr(2, 2),
                                  line.substr(digits, size - digits));
        } else if (const std::string_view opening = "Run on ("; line.starts_with(opening)) {
            context[context_key::cpu_count] =
                line.substr(opening.size(), line.find(' ', opening.size()) - opening.size());
        } else if (const std::size_t colon = line.find(": "); colon != npos) {
            context.try_emplace(line.substr(0, colon), line.substr(colon + 2));
        } else if (line.size() >= 19 && line[4] == '-' && line[13] == ':') {
            context.try_emplace(context_key::date, line);
        }
    }
    return context;
}

class RowReader {
public:
    RowReader(const std::vector<CsvRecord>& records, char separator)
        : headings_{records.front().fields}, numbers_{separator} {
        const std::set<std::string> built_in{"name",           "iterations",   "real_time",
                                             "cpu_time",       "time_unit",    "label",
                                             "error_occurred", "error_message"};
        for (std::size_t index = 0; index < headings_.size(); ++index) {
            // A counter may repeat one of the library's headings, which come first.
            const std::string heading = heading_of(headings_[index]);
            if (built_in.contains(heading)) {
                columns_.try_emplace(heading, index);
            } else if (!heading.empty()) {
                counters_.push_back(index);
            }
        }
        for (const char* needed : {"name", "real_time", "time_unit"}) {
            if (!columns_.contains(needed)) {
                throw std::runtime_error{
                    fmt::format("line {}: there is no column {}", records.front().line, needed)};
            }
            least_fields_ = std::max(least_fields_, columns_[needed] + 1);
        }
        for (const CsvRecord& record : records) {
            if (is_row(record)) {
                numbers_.learn(field(record, "real_time"));
                numbers_.learn(field(record, "cpu_time"));
                for (const std::size_t index : counters_) {
                    numbers_.learn(index < record.fields.size() ? record.fields[index] : "");
                }
            }
        }
    }

    /// Not a log line, a second line of headings, or what a crash left of a row.
    [[nodiscard]] bool is_row(const CsvRecord& record) const {
        const bool is_cut = record.is_open && record.fields.size() < headings_.size() &&
                            field(record, "error_message").empty();
        const bool is_bare = std::ranges::all_of(
            std::array{"real_time", "cpu_time", "time_unit", "error_occurred"},
            [&](const char* heading) { return field(record, heading).empty(); });
        return record.fields.size() >= least_fields_ && !is_cut && !is_bare &&
               record.fields != headings_;
    }

    /// A fitted complexity has no iterations, and its times are none.
    [[nodiscard]] bool is_complexity(const CsvRecord& record) const {
        const std::string_view name = field(record, "name");
        return field(record, "iterations").empty() &&
               (name.ends_with("_BigO") || name.ends_with("_RMS"));
    }

    [[nodiscard]] Entry entry_from(const CsvRecord& record) const {
        if (has_surplus(record)) {
            throw std::runtime_error{
                "the row has more fields than the headings. If its numbers are written for a "
                "locale, with commas, run the benchmark again with LC_ALL=C"};
        }
        Entry entry;
        entry.name = field(record, "name");
        const bool has_time = !field(record, "real_time").empty();
        if (!has_time && !field(record, "error_occurred").empty()) {
            entry.is_skipped = heading_of(std::string{field(record, "error_occurred")}) == "false";
            entry.error = field(record, "error_message");
            entry.error = entry.error.empty() ? "no reason was given" : entry.error;
            return entry;
        }
        const std::string unit = heading_of(std::string{field(record, "time_unit")});
        const double unit_ns =
            unit.empty() && (!has_time || entry.name.ends_with("_cv")) ? 1 : nanoseconds_in(unit);
        entry.real_time_ns = numbers_.read(field(record, "real_time")) * unit_ns;
        entry.cpu_time_ns = numbers_.read(field(record, "cpu_time")) * unit_ns;
        entry.iterations = numbers_.read(field(record, "iterations"));
        for (const std::size_t index : counters_) {
            // Someone may have added a column of remarks, dates or commits.
            if (index < record.fields.size() && could_be_number(record.fields[index])) {
                entry.counters[headings_[index]] = numbers_.read(record.fields[index]);
            }
        }
        return entry;
    }

private:
    [[nodiscard]] std::string_view field(const CsvRecord& record,
                                         const std::string& heading) const {
        const auto column = columns_.find(heading);
        return column != columns_.end() && column->second < record.fields.size()
                   ? std::string_view{record.fields[column->second]}
                   : "";
    }

    /// Spare separators at the end of a row are harmless. Commas in numbers shift what follows.
    [[nodiscard]] bool has_surplus(const CsvRecord& record) const {
        const std::vector<std::string>& fields = record.fields;
        return fields.size() > headings_.size() &&
               (field(record, "time_unit").find_first_of("0123456789") == 0 ||
                std::any_of(fields.begin() + std::ssize(headings_), fields.end(),
                            [](const std::string& spare) { return !spare.empty(); }));
    }

    std::vector<std::string> headings_;
    std::map<std::string, std::size_t> columns_;
    std::vector<std::size_t> counters_;
    std::size_t least_fields_ = 0;
    CsvNumbers numbers_;
};

/// The library follows repetitions with their mean, so without one they may be namesakes.
void warn_of_namesakes(Results& results) {
    std::map<std::string, int> rows;
    std::set<std::string> averaged;
    for (const Entry& entry : results.entries) {
        rows[entry.name] += entry.error.empty() ? 1 : 0;
        if (!entry.aggregate.empty()) {
            averaged.insert(entry.name);
        }
    }
    for (const auto& [name, count] : rows) {
        if (count > 1 && !averaged.contains(name)) {
            results.warnings.push_back(fmt::format(
                "{} rows have the duplicate name \"{}\". They are taken as repetitions.", count,
                name));
        }
    }
}

}  // namespace

std::size_t find_benchmark_csv(std::string_view text) {
    for (std::size_t start = 0; start < text.size(); start += line_at(text, start).size() + 1) {
        const std::string line = heading_of(std::string{line_at(text, start).substr(0, 4096)});
        if (line.find("real_time") != npos && line.find("time_unit") != npos &&
            line.find(':') > line.find("real_time") && line.find(separator_of(line)) != npos) {
            return start;
        }
    }
    return npos;
}

Results parse_benchmark_csv(std::string_view text, std::size_t start) {
    const std::string_view preamble = text.substr(0, start);
    const char separator = separator_of(line_at(text, start));
    const std::vector<CsvRecord> records =
        split_csv(text.substr(start), separator,
                  static_cast<std::size_t>(std::ranges::count(preamble, '\n')) + 1);
    const RowReader reader{records, separator};
    Results results{context_from(preamble, separator), {}, {}};
    std::vector<std::size_t> passed_over;
    for (auto record = records.begin() + 1; record != records.end(); ++record) {
        if (!reader.is_row(*record)) {
            passed_over.push_back(record->line);
        } else if (!reader.is_complexity(*record)) {
            results.entries.push_back(at_place(fmt::format("line {}", record->line),
                                               [&] { return reader.entry_from(*record); }));
        }
    }
    if (!passed_over.empty()) {
        results.warnings.push_back(
            fmt::format("lines that are cut off or hold no result: {}, from line {}.",
                        passed_over.size(), passed_over.front()));
    }
    find_aggregates(results.entries);
    warn_of_namesakes(results);
    return results;
}

}  // namespace tare::harness
