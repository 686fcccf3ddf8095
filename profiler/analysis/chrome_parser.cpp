#include "profiler/analysis/chrome_parser.hpp"

#include <cmath>
#include <istream>

#include <fmt/format.h>

#include "profiler/analysis/json_stream.hpp"

namespace tare::detail {
namespace {

/// From the digits where it can: a double cannot hold a Unix time in microseconds to the
/// nanosecond.
Json to_nanoseconds(double microseconds, std::string_view text) {
    constexpr double most_microseconds = 4e15;  // So that a start plus a length cannot overflow.
    if (!(std::abs(microseconds) < most_microseconds)) {
        return nullptr;
    }
    if (text.find_first_of("eE") != std::string_view::npos) {
        return std::llround(microseconds * 1000);
    }
    std::int64_t value = 0;
    int decimals = -1;
    bool rounds_up = false;
    for (const char character : text.substr(text.starts_with('-') ? 1 : 0)) {
        if (character < '0' || character > '9') {
            decimals = 0;
        } else if (decimals == 3) {
            rounds_up = character >= '5';
            break;
        } else {
            value = value * 10 + (character - '0');
            decimals += decimals >= 0 ? 1 : 0;
        }
    }
    for (decimals = std::max(decimals, 0); decimals < 3; ++decimals) {
        value *= 10;
    }
    value += rounds_up ? 1 : 0;
    return text.starts_with('-') ? -value : value;
}

/// Builds one event, or member of the header, at a time, and passes over everything else.
class Handler final : public Json::json_sax_t {
public:
    Handler(const JsonStream& stream, const std::function<void(const Json&)>& on_event)
        : stream_{stream}, on_event_{on_event} {}

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(std::int64_t value) override { return add_whole(value); }
    bool number_unsigned(std::uint64_t value) override { return add_whole(value); }
    bool number_float(double value, const std::string& text) override {
        return add(at_time() ? to_nanoseconds(value, text) : Json(value));
    }
    bool string(std::string& text) override {
        if (!at_time()) {
            return add(std::move(text));
        }
        const Json number = Json::parse(text, nullptr, false);  // Some tools quote their times.
        const bool is_plain =
            number.is_number() && text.find_first_of(" \t\r\n") == std::string::npos;
        return add(is_plain ? to_nanoseconds(number.get<double>(), text) : Json{});
    }
    bool binary(Json::binary_t& /*value*/) override { return true; }
    bool key(std::string& text) override {
        key_ = text;
        return true;
    }
    bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) override {
        if (depth_ == 0 || (depth_ == 1 && !is_bare_ && key_ == "traceEvents")) {
            is_bare_ = depth_ == 0;
            has_events_ = true;
            events_depth_ = ++depth_;
            return true;
        }
        return open(Json::array());
    }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool parse_error(std::size_t /*byte*/, const std::string& token,
                     const Json::exception& /*error*/) override {
        // A bare array may be left open, or end in a comma, so that a crashed program's trace
        // loads.
        if (is_bare_ && depth_ > 0 &&
            (stream_.is_exhausted() || (depth_ == 1 && token.ends_with(']')))) {
            if (depth_ > 1) {
                on_event_(nullptr);
            }
            return false;
        }
        if (!has_begun_ && !has_events_) {
            throw std::runtime_error{
                stream_.is_exhausted() && token.empty()
                    ? "the file is empty"
                    : "this is not JSON. tare reads Chrome traces, plain or gzipped"};
        }
        throw std::runtime_error{fmt::format(
            "line {}: {}", stream_.line(),
            stream_.is_exhausted() && depth_ > 0
                ? "the file is cut off. Its program may have been stopped while writing"
                : "this is not valid JSON. Was the file edited, or other output mixed into it?")};
    }

    Json finish() {
        if (!has_events_) {
            throw std::runtime_error{
                "this is JSON, but not a Chrome trace: it has no list of traceEvents"};
        }
        return std::move(header_);
    }

private:
    [[nodiscard]] bool in_events() const { return events_depth_ > 0 && depth_ >= events_depth_; }
    [[nodiscard]] bool at_header() const {
        return depth_ == 1 &&
               (key_ == "otherData" || key_ == "distributedInfo" || key_ == "baseTimeNanoseconds");
    }
    [[nodiscard]] bool at_time() const {
        return in_events() && open_.size() == 1 && (key_ == "ts" || key_ == "dur");
    }

    template <class Whole>
    bool add_whole(Whole value) {
        return add(at_time() ? to_nanoseconds(static_cast<double>(value), std::to_string(value))
                             : Json(value));
    }

    Json& place() {
        return open_.back()->is_array() ? open_.back()->emplace_back() : (*open_.back())[key_];
    }

    bool add(Json value) {
        if (!open_.empty()) {
            place() = std::move(value);
        } else if (in_events()) {
            on_event_(value);
        } else if (at_header()) {
            header_[key_] = std::move(value);
        }
        return true;
    }

    bool open(Json container) {
        has_begun_ = true;
        if (!open_.empty()) {
            open_.push_back(&(place() = std::move(container)));
        } else if (in_events() || at_header()) {
            open_.push_back(&((in_events() ? event_ : header_[key_]) = std::move(container)));
        }
        ++depth_;
        return true;
    }

    bool close() {
        if (!open_.empty()) {
            open_.pop_back();
            if (open_.empty() && in_events()) {
                on_event_(event_);
            }
        }
        events_depth_ = depth_-- == events_depth_ ? 0 : events_depth_;
        return true;
    }

    const JsonStream& stream_;
    const std::function<void(const Json&)>& on_event_;
    std::vector<Json*> open_;
    std::string key_;
    Json event_;
    Json header_;
    int depth_ = 0;
    int events_depth_ = 0;
    bool has_begun_ = false;
    bool has_events_ = false;
    bool is_bare_ = false;
};

}  // namespace

Json parse_chrome_events(const std::filesystem::path& path,
                         const std::function<void(const Json&)>& on_event) {
    JsonStream stream{path};
    std::istream input{&stream};
    Handler handler{stream, on_event};
    Json::sax_parse(input, &handler);
    return handler.finish();
}

}  // namespace tare::detail
