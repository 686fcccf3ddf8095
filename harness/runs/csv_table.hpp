#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare::harness {

inline constexpr std::size_t npos = std::string_view::npos;

struct CsvRecord {
    std::size_t line;
    std::vector<std::string> fields{};
    /// The text ended inside it, with no end of line.
    bool is_open = false;
};

/// RFC 4180, with any line ends. A quote is special only at the start of a field.
std::vector<CsvRecord> split_csv(std::string_view text, char separator, std::size_t first_line);

/// Whether it is a number in some locale. A hash, a date or a version is not.
bool could_be_number(std::string_view text);

/// Reads numbers as a spreadsheet in any locale may have saved them. Whether "1,234" is about one
/// or about a thousand is settled by the file's other numbers, and never guessed.
class CsvNumbers {
public:
    explicit CsvNumbers(char separator) : separator_{separator} {}

    /// To be shown every number before any is read.
    void learn(std::string_view text);

    /// NaN if empty or not finite. Throws std::runtime_error.
    [[nodiscard]] double read(std::string_view text) const;

private:
    char separator_;
    bool saw_decimal_point_ = false;
    bool saw_decimal_comma_ = false;
};

}  // namespace tare::harness
