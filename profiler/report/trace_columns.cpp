#include "profiler/report/trace_columns.hpp"

#include <charconv>

#include <fmt/format.h>

#include "profiler/model/summarize.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::cli {

TimeUnit time_unit_for(std::int64_t largest_ns) {
    if (largest_ns < 10'000'000) {
        return {"µs", 1e3};
    }
    return largest_ns < 10'000'000'000 ? TimeUnit{"ms", 1e6} : TimeUnit{"s", 1e9};
}

std::string as_time(std::int64_t time_ns) {
    return unit_for("self_ns", static_cast<double>(time_ns)).format(static_cast<double>(time_ns));
}

std::string indented(const SummaryRow& row) {
    constexpr std::size_t deepest_drawn = 12;
    std::string text;
    for (std::size_t level = 0; level < std::min(row.depth, deepest_drawn); ++level) {
        text += "· ";
    }
    return text + (row.depth > deepest_drawn ? fmt::format("({}) ", row.depth) : "") + row.name;
}

const char* detail_heading(GroupBy by) {
    return std::array<const char*, 6>{nullptr, "shape", "thread", nullptr, "rank", "function"}.at(
        static_cast<std::size_t>(by));
}

Cell rank_cell(const std::string& rank) {
    std::int64_t number = 0;
    const bool fits =
        std::from_chars(rank.data(), rank.data() + rank.size(), number).ec == std::errc{};
    return fits && detail::is_number(rank) ? Cell{number} : Cell{rank};
}

Cell detail_cell(const SummaryRow& row, GroupBy by) {
    return by == GroupBy::rank ? rank_cell(row.rank) : Cell{row.*detail::detail_of(by)};
}

bool has_sources(std::span<const SummaryRow> rows) {
    return std::ranges::any_of(rows, [](const SummaryRow& row) { return !row.sources.empty(); });
}

std::string source_text(const SummaryRow& row) {
    if (row.sources.empty()) {
        return "";
    }
    const auto& [file, line] = row.sources.front();
    return fmt::format("{}:{}{}", file.substr(file.rfind('/') + 1), line,
                       row.sources.size() > 1 ? fmt::format(" +{}", row.sources.size() - 1) : "");
}

NestedList function_records(std::string key, const std::vector<FunctionTime>& functions) {
    NestedList list{std::move(key), {{"function"}, {"samples"}, {"self_ns"}}};
    for (const auto& [function, samples, self_ns] : functions) {
        list.records.push_back({function, count(samples), self_ns});
    }
    return list;
}

Table functions_table(std::string title, std::span<const FunctionTime> functions,
                      std::int64_t whole_ns) {
    const TimeUnit unit = time_unit_for(whole_ns);
    Table table{std::move(title),
                {{.heading = "function", .may_shrink = true},
                 {"samples"},
                 {fmt::format("self {}", unit.name), "", 3},
                 {"%", "", 1}}};
    for (const auto& [function, samples, self_ns] : functions) {
        table.rows.push_back(
            {{function, count(samples), unit.cell(self_ns), percent(self_ns, whole_ns)}});
    }
    return table;
}

}  // namespace tare::cli
