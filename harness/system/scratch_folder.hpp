#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "harness/system/interrupts.hpp"

namespace tare::harness {

/// A new temporary folder, which goes away with all that is in it, also after Ctrl-C.
class ScratchFolder {
public:
    ScratchFolder() : path_{absolute(std::filesystem::temp_directory_path()) / "tare-XXXXXX"} {
        if (mkdtemp(path_.data()) == nullptr) {
            throw std::system_error{errno, std::generic_category(), path_};
        }
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] std::string operator/(const std::string& name) const {
        return path_ + '/' + name;
    }

private:
    DeferredInterrupts interrupts_;
    std::string path_;
};

}  // namespace tare::harness
