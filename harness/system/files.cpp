#include "harness/system/files.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <system_error>

#include <fmt/format.h>

#include "profiler/base/atomic_file.hpp"

namespace tare::harness {

void write_file(const std::filesystem::path& path, std::string_view text) {
    std::error_code told_below;
    create_directories(path.parent_path(), told_below);
    detail::AtomicFile file{path};
    file.write(text);
    file.commit();
}

std::string file_name_for(std::string_view text, std::size_t most_bytes) {
    std::string name{text.substr(0, most_bytes)};
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    return name;
}

std::string digest_of(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char byte : text) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
    return fmt::format("{:016x}", hash);
}

}  // namespace tare::harness
