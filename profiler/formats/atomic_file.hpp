#pragma once

#include <filesystem>
#include <string_view>

namespace tare::detail {

/// A file that appears whole or not at all. It is written beside its target and renamed over it by
/// commit(). A device or a pipe cannot be replaced, and is written directly.
///
/// Every failure throws std::system_error with the path that was asked for.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail(int error) const;

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path draft_;
    int descriptor_ = -1;
};

/// Throws as AtomicFile would, so that a bad path is found before the work and not after it.
void check_writable(const std::filesystem::path& path);

}  // namespace tare::detail
