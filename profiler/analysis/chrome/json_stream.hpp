#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace tare::detail {

/// The size limit of one event, or one value that is kept.
inline constexpr std::size_t max_value_bytes = std::size_t{32} << 20;

/// Finds where the values of a JSON file, plain or gzipped, begin and end, and leaves parsing them
/// to its caller. It holds little more than one value. Failures throw std::runtime_error.
class JsonStream {
public:
    static constexpr int at_end = -1;

    explicit JsonStream(const std::filesystem::path& path);

    /// The next character that is no white space, or `at_end`.
    int peek();
    /// Passes over the character that peek() gave.
    void advance() { ++at_; }
    /// The value that begins at peek(). It lasts until the next call. Empty if the file ends within
    /// it, or no value begins here.
    std::string_view take_value() { return scan_value(true); }
    /// Skips a value of any size. Returns false if the file ends within it.
    bool skip_value() { return scan_value(false).data() != nullptr; }

    /// The current line number.
    [[nodiscard]] std::size_t line() const { return line_; }

private:
    struct Scan {
        int depth = 0;
        bool is_in_string = false;

        /// Returns the next character that needs a look of its own, or the buffer's end.
        const char* skip_plain_text(const char* at);
    };

    std::string_view scan_value(bool keeps);
    /// Returns whether the value has ended.
    bool scan_on(Scan& scan);
    /// Drops what lies before `keep_from`. Returns false at the end of the file.
    bool read_more(std::size_t keep_from);

    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::uint64_t file_bytes_ = 0;
    std::uint64_t bytes_read_ = 0;
    bool is_ours_ = false;
    std::string buffer_;
    std::size_t at_ = 0;
    std::size_t line_ = 1;
};

}  // namespace tare::detail
