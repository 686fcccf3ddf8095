#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace tare::detail {

/// A file that appears whole or not at all. It is written beside its target, with no name where the
/// file system allows, so that a process that is killed leaves nothing. commit() puts it in the
/// target's place. A device or a pipe cannot be replaced, and is written directly.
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
    /// Tries hidden names beside the target until `create` succeeds with one, or cannot.
    void name_draft(const std::function<bool(const char*)>& create);
    [[noreturn]] void fail(int error) const;

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path draft_;
    int descriptor_ = -1;
    bool is_direct_ = false;
};

/// Returns -1 unless the file system can give the file a name later.
int open_unnamed_file(const std::filesystem::path& folder) noexcept;
/// Returns false, with errno set, if it cannot or `path` exists.
bool give_name(int unnamed_file, const char* path) noexcept;

/// Throws as AtomicFile would, so that a bad path is found before the work and not after it.
void check_writable(const std::filesystem::path& path);

}  // namespace tare::detail
