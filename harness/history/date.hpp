#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace tare::harness {

using Date = std::chrono::sys_seconds;

/// ISO 8601: a day, and perhaps a time and a zone. With no zone it is UTC.
std::optional<Date> parse_date(const std::string& text);

/// 2026-01-31T04:05:06Z
std::string format_date(Date date);

inline std::string format_day(Date date) { return format_date(date).substr(0, 10); }

}  // namespace tare::harness
