#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace tare::harness {

/// Over a hundred times a run of the whole suite.
inline constexpr std::size_t max_text_bytes = std::size_t{64} << 20;

/// The whole of a UTF-8 file, without its byte order mark. Throws std::runtime_error.
std::string read_text_file(const std::filesystem::path& path);

/// Runs `work`, and puts `place` before the message of any std::runtime_error from it.
template <class Work>
auto at_place(const std::string& place, Work work) {
    try {
        return work();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{place + ": " + error.what()};
    }
}

}  // namespace tare::harness
