#include "harness/history/stored_formats.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/runs/json_document.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/text_file.hpp"
#include "profiler/base/json_text.hpp"

namespace tare::harness {
namespace {

using detail::json_string;

constexpr int record_version = 2;
constexpr int acceptance_version = 1;

std::string number(double value) {
    return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
}

Date date_at(const Json& object, const char* key) {
    if (const std::optional<Date> date = parse_date(text_at(object, key))) {
        return *date;
    }
    throw std::runtime_error{fmt::format("\"{}\" is not a date", key)};
}

std::vector<double> numbers_in(const Json& list, std::size_t count) {
    std::vector<double> numbers;
    numbers.reserve(list.size());
    for (const Json& each : list) {
        if (each.is_number() || each.is_null()) {
            numbers.push_back(each.is_null() ? std::nan("") : each.get<double>());
        }
    }
    if (!list.is_array() || list.size() != count || numbers.size() != count) {
        throw std::runtime_error{fmt::format("expected a list of {} numbers", count)};
    }
    return numbers;
}

std::string format_row(const RecordRow& row) {
    const Entry& entry = row.entry;
    std::string out =
        "{\"name\":" + json_string(entry.name) + (entry.is_threaded ? ",\"threaded\":true" : "");
    if (!entry.error.empty()) {
        return out + (entry.is_skipped ? ",\"skipped\":" : ",\"error\":") +
               json_string(entry.error) + '}';
    }
    std::vector<std::string> parts;
    parts.reserve(row.points.size());
    for (const auto& [metric, plain, value] : row.points) {
        parts.push_back(fmt::format("{}:[{},{},{},{}]", json_string(metric), number(plain),
                                    number(value.value), number(value.low), number(value.high)));
    }
    out += fmt::format(",\"points\":{{{}}}", fmt::join(parts, ","));
    if (!row.counters.empty()) {
        out += ",\"table\":[" + number(entry.real_time_ns);
        for (const double value : row.counters) {
            out += ',' + number(value);
        }
        out += ']';
    }
    return out + '}';
}

RecordRow parse_row(const Json& given, std::size_t counters) {
    RecordRow row;
    row.entry.name = text_at(given, "name");
    row.entry.is_threaded = given.contains("threaded");
    row.entry.is_skipped = given.contains("skipped");
    if (!given.contains("points")) {
        row.entry.error = text_at(given, row.entry.is_skipped ? "skipped" : "error");
        return row;
    }
    for (const auto& [metric, list] : given["points"].items()) {
        const std::vector<double> numbers = numbers_in(list, 4);
        row.points.push_back({metric, numbers[0], {numbers[1], numbers[2], numbers[3]}});
    }
    if (given.contains("table")) {
        const std::vector<double> numbers = numbers_in(given["table"], 1 + counters);
        row.entry.real_time_ns = numbers[0];
        row.counters.assign(numbers.begin() + 1, numbers.end());
    }
    return row;
}

/// A record of format 1 has the counters of a run of format 1 or 2, and each overhead also as a
/// point.
void migrate_record(Record& record) {
    Results results{std::move(record.context), {}, {}};
    for (const RecordRow& row : record.rows) {
        results.entries.push_back(record.entry_of(row));
    }
    migrate(results);
    record.context = std::move(results.context);
    for (std::size_t index = 0; index < record.rows.size(); ++index) {
        record.rows[index].entry.counters = std::move(results.entries[index].counters);
    }
    record.pack_counters();
}

}  // namespace

std::string format_record(const Record& record) {
    std::vector<std::string> rows(record.rows.size());
    std::ranges::transform(record.rows, rows.begin(), format_row);
    const auto dump = [](const Json& value) {
        return value.dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    return fmt::format(
        "{{\"tare_history\":{},\"commit\":{},\"date\":\"{}\",\"measured\":\"{}\",\n\"machine\":{},"
        "\n\"context\":{},\n"
        "\"counters\":{},\n\"rows\":[\n{}\n]}}\n",
        record_version, json_string(record.commit), format_date(record.date),
        format_date(record.measured), json_string(record.machine), dump(record.context),
        dump(record.counters), fmt::join(rows, ",\n"));
}

Record parse_record(std::string_view text) {
    const Json file = parse_own_json(text, "tare_history", record_version);
    Record record{text_at(file, "commit"),
                  date_at(file, "date"),
                  date_at(file, "measured"),
                  text_at(file, "machine"),
                  {},
                  {}};
    check_commit(record.commit);
    const Json context = file.value("context", Json::object());
    for (const auto& [key, value] : context.items()) {
        record.context[key] = text_at(context, key.c_str());
    }
    for (const Json& name : list_at(file, "counters")) {
        record.counters.push_back(name.is_string() ? name.get<std::string>() : name.dump());
    }
    if (!std::ranges::is_sorted(record.counters)) {
        throw std::runtime_error{"\"counters\" is out of order"};
    }
    for (const Json& row : list_at(file, "rows")) {
        record.rows.push_back(at_place(fmt::format("row {}", record.rows.size() + 1),
                                       [&] { return parse_row(row, record.counters.size()); }));
    }
    if (file["tare_history"] == 1) {
        migrate_record(record);
    }
    return record;
}

std::string format_acceptance(const Acceptance& acceptance) {
    return fmt::format(
        "{{\"tare_accepted\":{},\"name\":{},\"commit\":{},\"date\":\"{}\",\"change\":{},"
        "\n\"reason\":{},\"alone\":{}}}\n",
        acceptance_version, json_string(acceptance.name), json_string(acceptance.commit),
        format_date(acceptance.date), number(std::fmin(acceptance.change, 1e300)),
        json_string(acceptance.reason), !acceptance.covers_minor_changes);
}

Acceptance parse_acceptance(std::string_view text) {
    const Json file = parse_own_json(text, "tare_accepted", acceptance_version);
    // The first release wrote no "alone", and did not show minor changes for a user to accept.
    return {text_at(file, "name"),   text_at(file, "commit"),
            date_at(file, "date"),   number_at(file, "change"),
            text_at(file, "reason"), file.value("alone", Json{}) != true};
}

}  // namespace tare::harness
