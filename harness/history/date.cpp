#include "harness/history/date.hpp"

#include <regex>

#include <fmt/format.h>

namespace tare::harness {

using std::chrono::hours;
using std::chrono::minutes;

std::optional<Date> parse_date(const std::string& text) {
    static const std::regex form{
        R"((\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?(?:Z|([+-])([01]\d):?([0-5]\d)?)?)?)"};
    std::smatch parts;
    if (text.size() > 64 || !std::regex_match(text, parts, form)) {
        return std::nullopt;
    }
    const auto part = [&](std::size_t index) {
        return parts[index].matched ? std::stoi(parts[index]) : 0;
    };
    const std::chrono::year_month_day day = std::chrono::year{part(1)} / part(2) / part(3);
    const minutes zone = (hours{part(8)} + minutes{part(9)}) * (parts[7] == "-" ? -1 : 1);
    if (!day.ok() || part(1) < 1970 || part(1) > 9000) {
        return std::nullopt;
    }
    return std::chrono::sys_days{day} + hours{part(4)} + minutes{part(5)} +
           std::chrono::seconds{part(6)} - zone;
}

std::string format_date(Date date) {
    const auto midnight = std::chrono::floor<std::chrono::days>(date);
    const std::chrono::year_month_day day{midnight};
    const std::chrono::hh_mm_ss time{date - midnight};
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", int{day.year()},
                       unsigned{day.month()}, unsigned{day.day()}, time.hours().count(),
                       time.minutes().count(), time.seconds().count());
}

}  // namespace tare::harness
