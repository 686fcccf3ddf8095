#include "harness/runs/text_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/format.h>

#include "profiler/analysis/strict_json.hpp"

namespace tare::harness {

std::string read_text_file(const std::filesystem::path& path) {
    const auto close = [](std::FILE* open) { static_cast<void>(std::fclose(open)); };
    const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "rb")};
    std::string text;
    std::array<char, 65536> piece{};
    while (file != nullptr && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
        if (text.size() > max_text_bytes) {
            throw std::runtime_error{
                fmt::format("the file is over the limit of {} MiB", max_text_bytes >> 20)};
        }
    }
    if (file == nullptr || std::ferror(file.get()) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot be read"};
    }
    detail::require_utf8(text);
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

}  // namespace tare::harness
