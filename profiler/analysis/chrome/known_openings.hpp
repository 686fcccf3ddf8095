#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "profiler/analysis/chrome/event_batch.hpp"
#include "profiler/formats/writers.hpp"
#include "profiler/model/text_ids.hpp"

namespace tare::detail {

/// Caches parsed *openings*. A plain range that tare wrote ends in its two times; its opening is
/// the text before them, which repeats from call to call.
class KnownOpenings {
public:
    struct Parts {
        std::string_view opening;
        std::int64_t start_ns;
        std::int64_t length_ns;
        std::int64_t overhead_ns;
    };

    /// Absent unless the event ends as `,"ts":1.000,"dur":2.000}` does, with or without an overhead
    /// after those.
    static std::optional<Parts> parts_of(std::string_view event) {
        Parts parts{event.substr(0, event.size() - 1), 0, 0, 0};
        take_overhead(parts.opening, parts.overhead_ns);
        const bool has_times = event.ends_with('}') &&
                               take_time(parts.opening, R"(,"dur":)", parts.length_ns) &&
                               take_time(parts.opening, R"(,"ts":)", parts.start_ns);
        return has_times ? std::optional{parts} : std::nullopt;
    }

    /// Null if it is not known.
    [[nodiscard]] const PlainRange* find(std::string_view opening) const {
        const auto found = ranges_.find(opening);
        return found != ranges_.end() ? &found->second : nullptr;
    }

    [[nodiscard]] bool is_full() const { return ranges_.size() >= 65'536; }

    void add(std::string_view opening, PlainRange range) {
        range.name = texts_[texts_.id_of(range.name)];
        range.category = texts_[texts_.id_of(range.category)];
        ranges_.emplace(texts_[texts_.id_of(opening)], range);
    }

private:
    /// Removes the overhead member from the end of `text`, if it is there.
    static void take_overhead(std::string_view& text, std::int64_t& overhead_ns) {
        std::size_t start = text.size();
        while (start > 0 && text[start - 1] >= '0' && text[start - 1] <= '9') {
            --start;
        }
        if (text.substr(0, start).ends_with(overhead_opening) &&
            std::from_chars(text.data() + start, text.data() + text.size(), overhead_ns).ec ==
                std::errc{}) {
            text = text.substr(0, start - overhead_opening.size());
        }
    }

    /// Takes `key` and microseconds with three decimals off the end of `text`.
    static bool take_time(std::string_view& text, std::string_view key, std::int64_t& nanoseconds) {
        constexpr std::size_t most_digits = 18;
        std::size_t length = 0;
        for (std::int64_t scale = 1; length < text.size() && length <= most_digits; ++length) {
            const char character = text[text.size() - 1 - length];
            if (length == 3 ? character != '.' : character < '0' || character > '9') {
                break;
            }
            nanoseconds += length == 3 ? 0 : scale * (character - '0');
            scale *= length == 3 || length == most_digits ? 1 : 10;
        }
        text.remove_suffix(length);
        const bool has_key = length > 4 && text.ends_with(key);
        text.remove_suffix(has_key ? key.size() : 0);
        return has_key;
    }

    TextIds texts_;
    std::unordered_map<std::string_view, PlainRange> ranges_;
};

}  // namespace tare::detail
