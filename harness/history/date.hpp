#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tare::harness {

using Date = std::chrono::sys_seconds;

/// Every date that `text` can mean: a day, and perhaps a time and a zone. With no zone it is UTC.
/// There are two if the year comes last, and either of the other numbers could be the month.
std::vector<Date> readings_of(const std::string& text);

/// Absent unless there is exactly one reading.
std::optional<Date> parse_date(const std::string& text);

/// 2026-01-31T04:05:06Z
std::string format_date(Date date);

inline std::string format_day(Date date) { return format_date(date).substr(0, 10); }

}  // namespace tare::harness
