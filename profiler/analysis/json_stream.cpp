#include "profiler/analysis/json_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>

namespace tare::detail {
namespace {

void require_within_limit(std::size_t bytes) {
    if (bytes > max_trace_bytes) {
        throw std::runtime_error{
            fmt::format("the file is over the limit of {} GiB for a trace", max_trace_bytes >> 30)};
    }
}

}  // namespace

JsonStream::JsonStream(const std::filesystem::path& path)
    : file_{gzopen(path.c_str(), "rbe"), gzclose} {
    if (file_ == nullptr) {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }
    if (std::error_code unknown; std::filesystem::is_regular_file(path, unknown)) {
        require_within_limit(std::filesystem::file_size(path));
    }
}

std::size_t JsonStream::line() const {
    char* const last = gptr() > eback() ? gptr() - 1 : gptr();
    return 1 + lines_before_ + static_cast<std::size_t>(std::count(eback(), last, '\n'));
}

bool JsonStream::read_more() {
    constexpr unsigned wanted = 1U << 16U;
    const std::size_t kept = raw_.size();
    raw_.resize(kept + wanted);
    const int got = gzread(file_.get(), raw_.data() + kept, wanted);
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error == Z_ERRNO) {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }
    if (error != Z_OK) {
        throw std::runtime_error{"the gzip data is damaged or cut off"};
    }
    // zlib 1.3.2 reports no error for a stream that is bad from its first byte.
    if (got == 0 && bytes_ == 0 && gzdirect(file_.get()) == 0) {
        throw std::runtime_error{"the gzip data is damaged or holds nothing"};
    }
    raw_.resize(kept + static_cast<std::size_t>(got));
    if (bytes_ == 0) {
        require_utf8(raw_);
    }
    require_within_limit(bytes_ += static_cast<std::size_t>(got));
    return got > 0;
}

JsonStream::int_type JsonStream::underflow() {
    lines_before_ += static_cast<std::size_t>(std::ranges::count(piece_, '\n'));
    piece_.clear();
    for (bool more = true; piece_.empty() && more;) {
        more = read_more();
        raw_.erase(0, strict_.convert(raw_, !more, piece_));
    }
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    exhausted_ = piece_.empty();
    return exhausted_ ? traits_type::eof() : traits_type::to_int_type(piece_.front());
}

}  // namespace tare::detail
