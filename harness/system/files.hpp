#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tare::harness {

/// Atomically, and makes its folder if need be. Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view text);

/// The start of `text`, with `-` for all but letters, digits and `_`.
std::string file_name_for(std::string_view text, std::size_t most_bytes);

/// Sixteen hexadecimal digits (FNV-1a), the same in every version and on every machine.
std::string digest_of(std::string_view text);

}  // namespace tare::harness
