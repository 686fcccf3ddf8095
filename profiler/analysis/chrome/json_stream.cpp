#include "profiler/analysis/chrome/json_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <fmt/format.h>

#include "profiler/analysis/loaded_trace.hpp"
#include "profiler/analysis/strict_json.hpp"
#include "profiler/base/progress.hpp"

namespace tare::detail {

JsonStream::JsonStream(const std::filesystem::path& path)
    : file_{gzopen(path.c_str(), "rbe"), gzclose} {
    if (file_ == nullptr) {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }
    if (std::error_code unknown; std::filesystem::is_regular_file(path, unknown)) {
        file_bytes_ = std::filesystem::file_size(path);
    }
    read_more(0);
    require_utf8(buffer_);
    at_ = buffer_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

bool JsonStream::read_more(std::size_t keep_from) {
    constexpr unsigned wanted = 1U << 18U;
    buffer_.erase(0, keep_from);
    at_ -= keep_from;
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + wanted);
    const int got = gzread(file_.get(), buffer_.data() + kept, wanted);
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error == Z_ERRNO) {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }
    if (error != Z_OK) {
        throw std::runtime_error{"the gzip data is damaged or cut off"};
    }
    // zlib 1.3.2 reports no error for a stream that is bad from its first byte.
    if (got == 0 && bytes_read_ == 0 && gzdirect(file_.get()) == 0) {
        throw std::runtime_error{"the gzip data is damaged or holds nothing"};
    }
    buffer_.resize(kept + static_cast<std::size_t>(got));
    is_ours_ =
        is_ours_ || (bytes_read_ == 0 && buffer_.starts_with("{\"traceEvents\":[\n{\"ph\":"));
    bytes_read_ += static_cast<std::size_t>(got);
    if (!is_ours_ && std::max(bytes_read_, file_bytes_) > max_trace_bytes) {
        throw std::runtime_error{
            fmt::format("the file is over the limit of {} GiB for another tool's trace",
                        max_trace_bytes >> 30)};
    }
    report_progress(static_cast<std::uint64_t>(gzoffset(file_.get())), file_bytes_);
    return got > 0;
}

int JsonStream::peek() {
    for (; at_ < buffer_.size() || read_more(at_); ++at_) {
        const char character = buffer_[at_];
        if (character != ' ' && character != '\n' && character != '\r' && character != '\t') {
            return static_cast<unsigned char>(character);
        }
        line_ += character == '\n' ? 1U : 0U;
    }
    return at_end;
}

inline const char* JsonStream::Scan::skip_plain_text(const char* at) {
    if (depth == 0) {
        return at + (is_in_string ? std::strcspn(at, "\"\\") : std::strcspn(at, "\"[]{}\n\r\t ,:"));
    }
    // Quotes are too many to branch on.
    const std::string_view plain{at, std::strcspn(at, "\\[]{}\n")};
    std::uint8_t quotes = is_in_string ? 1 : 0;
    for (const char character : plain) {
        quotes ^= character == '"' ? 1U : 0U;
    }
    is_in_string = quotes == 1;
    return at + plain.size();
}

inline bool JsonStream::scan_on(Scan& scan) {
    const char* at = buffer_.data() + std::min(at_, buffer_.size());
    const char* const end = buffer_.data() + buffer_.size();
    // A backslash at the end of the buffer puts `at_` beyond it.
    std::size_t beyond = at_ - std::min(at_, buffer_.size());
    bool has_ended = false;
    while (!has_ended) {
        at = scan.skip_plain_text(at);
        if (at == end) {
            break;
        }
        if (!scan.is_in_string && scan.depth == 0) {
            has_ended = true;
            break;
        }
        const char character = *at++;
        if (character == '\\') {
            beyond += static_cast<std::size_t>(at == end);
            at += static_cast<std::size_t>(at != end);
        } else if (character == '"') {
            scan.is_in_string = !scan.is_in_string;
        } else if (!scan.is_in_string && (character == '[' || character == '{')) {
            if (++scan.depth > max_json_depth) {
                throw std::runtime_error{
                    fmt::format("line {}: nested more than {} deep", line_, max_json_depth)};
            }
        } else if (!scan.is_in_string && (character == ']' || character == '}')) {
            --scan.depth;
        }
        line_ += character == '\n' ? 1U : 0U;
        has_ended = !scan.is_in_string && scan.depth == 0;
    }
    at_ = static_cast<std::size_t>(at - buffer_.data()) + beyond;
    return has_ended;
}

std::string_view JsonStream::scan_value(bool keeps) {
    const int first = peek();
    Scan scan{first == '[' || first == '{' ? 1 : 0, first == '"'};
    std::size_t start = at_;
    at_ += scan.depth > 0 || scan.is_in_string ? 1U : 0U;
    while (!scan_on(scan)) {
        if (keeps && at_ - start > max_value_bytes) {
            throw std::runtime_error{
                fmt::format("line {}: one event or value is over the limit of {} MiB", line_,
                            max_value_bytes >> 20)};
        }
        const bool has_more = read_more(keeps ? start : buffer_.size());
        start = 0;
        if (!has_more) {
            at_ = buffer_.size();
            return {};
        }
    }
    return std::string_view{buffer_}.substr(start, at_ - start);
}

}  // namespace tare::detail
