#include "harness/runs/csv_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>

namespace tare::harness {
namespace {

/// Takes a quoted field's inside off the front of `text`, and its quotes.
std::string take_quoted(std::string_view& text) {
    std::string field;
    for (;; field += '"') {
        const std::size_t close = text.find('"', 1);
        field += text.substr(1, close - 1);
        text.remove_prefix(close == npos ? text.size() : close + 1);
        if (!text.starts_with('"')) {
            return field;
        }
    }
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Whether each `mark` in `text` could part thousands.
bool could_group(std::string_view text, char mark) {
    const std::size_t first = text.find(mark);
    const std::size_t sign = text.starts_with('-') ? 1 : 0;
    if (first == sign || first > sign + 3 || text[sign] == '0' ||
        text.find_first_of("eE") != npos) {
        return false;
    }
    for (std::size_t at = first; at != npos; at = text.find(mark, at + 1)) {
        if (std::min(text.size(), text.find_first_not_of("0123456789", at + 1)) != at + 4) {
            return false;
        }
    }
    return true;
}

/// Absent if `text` is no number with that decimal mark.
std::optional<double> number_with(std::string_view text, char decimal_mark) {
    std::string plain{text};
    const char grouping = decimal_mark == ',' ? '.' : ',';
    if (text.find(grouping) != npos && could_group(text, grouping)) {
        std::erase(plain, grouping);
    }
    std::ranges::replace(plain, decimal_mark, '.');
    double value = 0;
    const char* const end = plain.data() + plain.size();
    const auto [stop, error] = std::from_chars(plain.data(), end, value);
    return error == std::errc{} && stop == end ? std::optional{value} : std::nullopt;
}

}  // namespace

bool could_be_number(std::string_view text) {
    return number_with(trimmed(text), '.') || number_with(trimmed(text), ',');
}

std::vector<CsvRecord> split_csv(std::string_view text, char separator, std::size_t first_line) {
    const std::string ends{separator, '\r', '\n'};
    std::vector<CsvRecord> records;
    for (std::size_t line = first_line; !text.empty(); ++line) {
        CsvRecord record{line};
        for (char end = separator; end == separator && !record.is_open;) {
            text.remove_prefix(text.starts_with(" \"") ? 1 : 0);
            std::string& field =
                record.fields.emplace_back(text.starts_with('"') ? take_quoted(text) : "");
            line += static_cast<std::size_t>(std::ranges::count(field, '\n'));
            const std::size_t stop = text.find_first_of(ends);
            field += text.substr(0, stop);
            record.is_open = stop == npos;
            end = record.is_open ? '\n' : text[stop];
            text.remove_prefix(record.is_open ? text.size() : stop + 1);
            text.remove_prefix(end == '\r' && text.starts_with('\n') ? 1 : 0);
        }
        const auto is_blank = [](const std::string& field) { return trimmed(field).empty(); };
        if (!std::ranges::all_of(record.fields, is_blank)) {
            records.push_back(std::move(record));
        }
    }
    return records;
}

void CsvNumbers::learn(std::string_view text) {
    text = trimmed(text);
    const std::size_t last = text.find_last_of(".,");
    if (last == npos || !could_be_number(text)) {
        return;
    }
    const bool has_both = text.find('.') != npos && text.find(',') != npos;
    if (has_both || !could_group(text, text[last])) {
        (text[last] == '.' ? saw_decimal_point_ : saw_decimal_comma_) = true;
    }
}

double CsvNumbers::read(std::string_view text) const {
    text = trimmed(text);
    if (text.find_first_of(".,") != npos) {
        const bool as_written = separator_ != ';' && !saw_decimal_comma_ && text.find(',') == npos;
        if (saw_decimal_point_ == saw_decimal_comma_ && !as_written) {
            throw std::runtime_error{
                fmt::format("\"{:.40}\" could be read two ways, as the file does not keep to one "
                            "locale's decimal "
                            "mark. Use the file as Google Benchmark wrote it",
                            text)};
        }
    }
    const std::optional<double> value = number_with(text, saw_decimal_comma_ ? ',' : '.');
    if (!text.empty() && !value) {
        throw std::runtime_error{fmt::format("\"{:.40}\" is not a number", text)};
    }
    return value && std::isfinite(*value) ? *value : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace tare::harness
