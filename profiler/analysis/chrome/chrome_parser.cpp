#include "profiler/analysis/chrome/chrome_parser.hpp"

#include <fmt/format.h>

#include "profiler/analysis/chrome/json_stream.hpp"

namespace tare::detail {
namespace {

/// Follows the outer structure of a trace, which may be cut off anywhere.
class ChromeParser {
public:
    ChromeParser(const std::filesystem::path& path, ChromeEventSink& sink)
        : stream_{path}, sink_{sink}, batch_{sink} {}

    ChromeFile parse() && {
        const int first = stream_.peek();
        if (first != '[' && first != '{') {
            throw std::runtime_error{first == JsonStream::at_end
                                         ? "the file is empty"
                                         : "this is not JSON. tare reads .tare files, and Chrome "
                                           "traces, plain or gzipped"};
        }
        // A bare array may be left open, or end in a comma, so that a crashed program's trace
        // loads.
        is_bare_ = first == '[';
        const bool is_whole = is_bare_ ? read_events() : read_members();
        if (!is_whole && !is_bare_) {
            const std::string cut = fmt::format(
                "line {}: the file is cut off. Its program may have been stopped while writing",
                stream_.line());
            file_.warnings.push_back(events_ > 0 ? cut + ". Earlier complete events are used."
                                                 : throw std::runtime_error{cut});
        } else if (stream_.peek() != JsonStream::at_end) {
            refuse();
        } else if (!has_events_) {
            throw std::runtime_error{
                "this is JSON, but not a Chrome trace: it has no list of traceEvents"};
        }
        return std::move(file_);
    }

private:
    [[noreturn]] void refuse() {
        batch_.parse();  // An earlier fault may be the cause.
        refuse_json(stream_.line(), "");
    }

    /// Passes over `wanted`. Returns false at the end of the file.
    bool expect(char wanted) {
        const int found = stream_.peek();
        if (found != JsonStream::at_end) {
            found == wanted ? stream_.advance() : refuse();
        }
        return found != JsonStream::at_end;
    }

    /// Empty at the end of the file.
    std::string_view take_value() {
        const std::string_view value = stream_.take_value();
        if (value.empty() && stream_.peek() != JsonStream::at_end) {
            refuse();
        }
        return value;
    }

    // These return false if the file ends within what they read.

    bool read_events() {
        has_events_ = true;
        stream_.advance();
        bool is_cut_off = false;
        for (bool is_first = true; !is_cut_off && stream_.peek() != ']'; is_first = false) {
            is_cut_off = (!is_first && !expect(',')) || stream_.peek() == JsonStream::at_end;
            if (stream_.peek() == ']' && !is_bare_) {
                file_.warnings.push_back(fmt::format(
                    "line {}: there is a comma after the last event, which JSON does not allow.",
                    stream_.line()));
            } else if (!is_cut_off && stream_.peek() != ']') {
                is_cut_off = !read_event();
            }
        }
        batch_.parse();
        return !is_cut_off && expect(']');
    }

    bool read_event() {
        const std::size_t line = stream_.line();
        const std::string_view event = take_value();
        if (event.empty()) {
            sink_.add(Json{});
            return false;
        }
        ++events_;
        batch_.add(event, line);
        return true;
    }

    bool read_members() {
        stream_.advance();
        for (bool is_first = true; stream_.peek() != '}'; is_first = false) {
            if (!is_first && !expect(',')) {
                return false;
            }
            const std::string key{take_value()};
            if (!expect(':') || !read_member(key)) {
                return false;
            }
        }
        return expect('}');
    }

    /// `key` has its quotes.
    bool read_member(const std::string& key) {
        if (key == R"("traceEvents")" && stream_.peek() == '[') {
            return read_events();
        }
        if (key != R"("otherData")" && key != R"("distributedInfo")" &&
            key != R"("baseTimeNanoseconds")") {
            return stream_.skip_value();
        }
        const std::size_t line = stream_.line();
        const std::string_view value = take_value();
        if (!value.empty()) {
            file_.header[key.substr(1, key.size() - 2)] = parse_small_json(value, line);
        }
        return !value.empty();
    }

    JsonStream stream_;
    ChromeEventSink& sink_;
    EventBatch batch_;
    ChromeFile file_;
    std::uint64_t events_ = 0;
    bool has_events_ = false;
    bool is_bare_ = false;
};

}  // namespace

ChromeFile parse_chrome_events(const std::filesystem::path& path, ChromeEventSink& sink) {
    return ChromeParser{path, sink}.parse();
}

}  // namespace tare::detail
