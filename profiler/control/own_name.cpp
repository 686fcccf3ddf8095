#include "profiler/control/own_name.hpp"

#include <cstdio>
#include <system_error>

#include <fmt/format.h>

#include "profiler/base/file_locks.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/decode/native/input_file.hpp"
#include "profiler/decode/native/live_layout.hpp"

namespace tare::detail {
namespace {

namespace fs = std::filesystem;

constinit fs::file_time_type start_time;

[[gnu::constructor(101)]] void note_start_time() noexcept {
    start_time = fs::file_time_type::clock::now();
}

TakenName with_suffix(const fs::path& name, const NameRequest& request) {
    return {name, name.native() + request.suffix};
}

/// Renames the file and updates `present`. Returns false if a file already has the path `to`.
bool move_unless_taken(fs::path& present, const fs::path& to) {
    int result = renameat2(AT_FDCWD, present.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
    // Some file systems, such as NFS, lack RENAME_NOREPLACE and need two steps.
    if (result != 0 && (errno == EINVAL || errno == ENOSYS)) {
        result = link(present.c_str(), to.c_str()) == 0 ? unlink(present.c_str()) : -1;
    }
    if (result != 0 && errno != EEXIST) {
        throw std::system_error{errno, std::generic_category(),
                                to.string() + ": cannot be written"};
    }
    present = result == 0 ? to : present;
    return result == 0;
}

TakenName take_name_with_id(const NameRequest& request, std::uint32_t process, fs::path present) {
    // Process ids come round again, stay the same through exec, and repeat in containers.
    for (int attempt = 1;; ++attempt) {
        const std::string id =
            attempt == 1 ? std::to_string(process) : fmt::format("{}-{}", process, attempt);
        TakenName taken = with_suffix(with_infix(request.wanted, id), request);
        // In this order, since a working file is removed only after its final trace exists.
        if (move_unless_taken(present, taken.file) &&
            (request.suffix.empty() || !exists(taken.name))) {
            return taken;
        }
    }
}

bool is_written_since_start(const fs::path& path, const NameRequest& request) {
    std::error_code absent;
    return request.started && is_regular_file(path, absent) &&
           last_write_time(path, absent) > *request.started;
}

struct OlderFile {
    bool is_empty_recording = false;
    /// The file holds events that are in no finished trace.
    bool must_be_kept = false;
    std::uint32_t process = 0;
};

OlderFile examine(const InputFile& file, const NameRequest& request) {
    native::FileHeader header;
    if (!file.read_object(0, header) || header.mark != native::magic) {
        return {};
    }
    native::LiveHeader live;
    if (header.is_live == 0 || header.version != native::format_version ||
        !file.read_object(native::live_header_offset, live)) {
        // A working file is removed once the final trace has been made from it.
        return {.must_be_kept = header.is_live != 0 || !request.suffix.empty()};
    }
    const bool has_ended = live.progress[live.current % 2].has_ended != 0 && request.suffix.empty();
    return {live.has_events == 0, live.has_events != 0 && !has_ended, live.process};
}

std::optional<TakenName> take_wanted_name(const NameRequest& request, fs::path& present) {
    TakenName taken = with_suffix(request.wanted, request);
    if (move_unless_taken(present, taken.file)) {
        const bool is_free =
            request.suffix.empty() ||
            (request.replaces == Replaces::older_file ? !is_written_since_start(taken.name, request)
                                                      : !exists(taken.name));
        return is_free ? std::optional{taken} : std::nullopt;
    }
    Descriptor opened{open(taken.file.c_str(), O_RDWR | O_CLOEXEC)};
    if (!opened || !try_lock_for_writing(opened.get()) ||
        identity_of(opened.get()) != identity_of(taken.file.c_str()) ||
        is_written_since_start(taken.file, request)) {
        return std::nullopt;
    }
    const InputFile locked{std::move(opened)};
    const OlderFile older = examine(locked, request);
    if (request.replaces == Replaces::empty_recording && !older.is_empty_recording) {
        return std::nullopt;
    }
    if (!older.must_be_kept) {
        rename(present, taken.file);
        return taken;
    }
    const fs::path moved = take_name_with_id(request, older.process, taken.file).file;
    std::optional<TakenName> after_move = take_wanted_name(request, present);
    if (after_move) {
        after_move->moved_aside = moved;
    }
    return after_move;
}

}  // namespace

TakenName take_name(const NameRequest& request, const fs::path& present) {
    fs::path path = present;
    std::optional<TakenName> taken =
        request.replaces != Replaces::nothing ? take_wanted_name(request, path) : std::nullopt;
    if (!taken) {
        taken = take_name_with_id(request, static_cast<std::uint32_t>(getpid()), path);
    }
    // The kernel's timestamp may lag by milliseconds, and so precede another process's start.
    std::error_code only_less_exact;
    last_write_time(taken->file, fs::file_time_type::clock::now(), only_less_exact);
    return *taken;
}

TakenName take_name(const NameRequest& request, AtomicFile& draft) {
    try_lock_for_writing(draft.descriptor());
    TakenName taken;
    draft.commit_by([&](const fs::path& present) { taken = take_name(request, present); });
    return taken;
}

fs::path with_infix(const fs::path& path, const std::string& infix) {
    // A link may lead to a name of any kind.
    const std::optional<TraceFormat> format = find_format(path);
    const std::string extension =
        format ? std::string{format->extension} : path.extension().string();
    std::string text = path;
    return text.insert(text.size() - extension.size(), '.' + infix);
}

fs::file_time_type time_of_start() noexcept { return start_time; }

}  // namespace tare::detail
