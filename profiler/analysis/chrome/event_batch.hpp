#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace tare::detail {

using Json = nlohmann::json;

/// An `X` event with only these fields, like nearly all events of a large trace.
struct PlainRange {
    std::string_view name;
    std::string_view category;
    std::uint64_t process = 0;
    std::uint64_t thread = 0;
    std::int64_t start_ns = 0;
    std::int64_t length_ns = 0;
    std::int64_t overhead_ns = 0;
};

class ChromeEventSink {
public:
    /// Its `ts` and `dur` are whole nanoseconds, or null if they are no times. An event that is cut
    /// off is null.
    virtual void add(const Json& event) = 0;
    virtual void add(const PlainRange& range) = 0;

protected:
    ~ChromeEventSink() = default;
};

/// Gathers the texts of events, and has simdjson parse many at a time.
class EventBatch {
public:
    explicit EventBatch(ChromeEventSink& sink);
    ~EventBatch();

    // Both throw as refuse_json() does.
    void add(std::string_view event, std::size_t line);
    /// Gives the sink all that have been added.
    void parse();

private:
    struct Place {
        std::size_t start;
        std::size_t size;
        std::size_t line;
    };
    struct Parser;

    ChromeEventSink& sink_;
    std::unique_ptr<Parser> parser_;
    /// A JSON array that is not closed yet.
    std::string text_;
    std::vector<Place> places_;
};

/// Accepts the non-strict JSON that real tools write. Throws as refuse_json() does.
Json parse_small_json(std::string_view text, std::size_t line);

/// Throws std::runtime_error with the line, and the likely cause in `text`.
[[noreturn]] void refuse_json(std::size_t line, std::string_view text);

}  // namespace tare::detail
