#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace tare::detail {

/// A file that appears whole or not at all. It is written beside its target, with no name where the
/// file system allows, so that a process that is killed leaves nothing. commit() renames it over
/// the target. A device or a pipe cannot be replaced, and is written directly.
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

    // For a caller that chooses the name only at the end, or goes on writing after that.

    /// Whether the target is a device or a pipe, which cannot be renamed.
    [[nodiscard]] bool is_direct() const noexcept { return is_direct_; }
    /// Open for reading and writing, until commit().
    [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
    /// Waits until the disk has all that was written.
    void sync() const;
    /// Gives the file a hidden name beside its target, from which `move` must move it.
    void commit_by(const std::function<void(const std::filesystem::path&)>& move);

private:
    /// Tries hidden names beside the target until `create` succeeds with one, or cannot.
    void name_draft(const std::function<bool(const char*)>& create);
    [[noreturn]] void fail(int error) const;

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path draft_;
    int descriptor_ = -1;
    bool is_direct_ = false;
};

/// Throws as AtomicFile would, so that a bad path is found before the work and not after it.
void check_writable(const std::filesystem::path& path);

}  // namespace tare::detail
