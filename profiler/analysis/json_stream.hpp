#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <streambuf>
#include <string>

#include "profiler/formats/strict_json.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): it is zlib's.

namespace tare::detail {

/// After decompression. About 40 million ranges, which is twice what the default memory limit
/// holds.
inline constexpr std::size_t max_trace_bytes = std::size_t{4} << 30;

/// A plain or gzipped file as strict JSON, a piece at a time. Throws std::runtime_error.
class JsonStream final : public std::streambuf {
public:
    explicit JsonStream(const std::filesystem::path& path);

    /// Of the last character that was read.
    [[nodiscard]] std::size_t line() const;
    [[nodiscard]] bool is_exhausted() const { return exhausted_; }

private:
    int_type underflow() override;
    bool read_more();

    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    StrictJson strict_;
    std::string raw_;
    std::string piece_;
    std::size_t bytes_ = 0;
    std::size_t lines_before_ = 0;
    bool exhausted_ = false;
};

}  // namespace tare::detail
