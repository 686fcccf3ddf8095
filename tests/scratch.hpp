#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "harness/system/scratch_folder.hpp"

namespace tare::test {

inline std::string read_file(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream{path, std::ios::binary}.rdbuf();
    return text.str();
}

inline std::filesystem::path fixture(const char* name) {
    return std::filesystem::path{TARE_FIXTURES} / name;
}

/// A real file from another tool. These are no part of the project, and may be absent.
inline std::filesystem::path sample(const std::string& name) {
    return fixture("../../../shared/samples") / name;
}

/// A folder for one test.
class Scratch : public harness::ScratchFolder {
public:
    [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
        std::ofstream{*this / name, std::ios::binary} << text;
        return *this / name;
    }
    [[nodiscard]] std::ptrdiff_t files() const {
        return std::distance(std::filesystem::directory_iterator{*this / ""}, {});
    }
};

}  // namespace tare::test
