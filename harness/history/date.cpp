#include "harness/history/date.hpp"

#include <algorithm>
#include <ctime>
#include <regex>

#include <fmt/format.h>

namespace tare::harness {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

/// The days that `text` can mean.
std::vector<std::chrono::sys_days> days_in(std::string text) {
    std::ranges::replace_if(
        text, [](char each) { return each == '/' || each == '.' || each == ',' || each == '-'; },
        ' ');
    std::vector<std::chrono::sys_days> days;
    for (const char* const form : {"%Y %m %d ", "%m %d %Y ", "%d %m %Y ", "%m %d %y ", "%d %m %y ",
                                   "%d %b %Y ", "%b %d %Y ", "%a %b %d %Y ", "%a %d %b %Y "}) {
        std::tm parts{};
        const char* const end = strptime(text.c_str(), form, &parts);
        const std::chrono::year_month_day day =
            std::chrono::year{1900 + parts.tm_year} / (1 + parts.tm_mon) / parts.tm_mday;
        if (end != nullptr && *end == '\0' && day.ok() && int{day.year()} >= 1970 &&
            int{day.year()} <= 9000 && std::ranges::count(days, std::chrono::sys_days{day}) == 0) {
            days.emplace_back(day);
        }
    }
    return days;
}

}  // namespace

std::vector<Date> readings_of(const std::string& text) {
    // The day, and then the time, AM or PM, and the zone. ctime() puts the year after all those.
    static const std::regex form{
        R"(([^:]*?)(?:[T ] *([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?(?: ?([AP])M)? ?(?:Z|UTC|GMT|([+-])([01]\d):?([0-5]\d)?)?( ?\d{4})?)? *)"};
    std::smatch parts;
    if (text.size() > 64 || !std::regex_match(text, parts, form)) {
        return {};
    }
    const auto part = [&](std::size_t index) {
        return parts[index].matched ? std::stoi(parts[index]) : 0;
    };
    const hours hour{parts[5].matched ? part(2) % 12 + (parts[5] == "P" ? 12 : 0) : part(2)};
    const minutes zone = (hours{part(7)} + minutes{part(8)}) * (parts[6] == "-" ? -1 : 1);
    std::vector<Date> dates;
    for (const std::chrono::sys_days day : days_in(parts[1].str() + ' ' + parts[9].str())) {
        dates.emplace_back(day + hour + minutes{part(3)} + std::chrono::seconds{part(4)} - zone);
    }
    return dates;
}

std::optional<Date> parse_date(const std::string& text) {
    const std::vector<Date> readings = readings_of(text);
    return readings.size() == 1 ? std::optional{readings.front()} : std::nullopt;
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
