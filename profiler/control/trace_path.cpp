#include "profiler/control/trace_path.hpp"

#include <sys/single_threaded.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include <fmt/format.h>

#include <tare/rank.hpp>

#include "profiler/control/settings.hpp"
#include "profiler/control/trace_format.hpp"

namespace tare::detail {
namespace {

namespace fs = std::filesystem;

/// "PID:PATH", of the nearest ancestor that records.
constexpr const char* owner_variable = "TARE_TRACE_OWNER";

/// The earliest time there is, if the file is not there or is a device or a pipe.
fs::file_time_type time_written(const fs::path& path) {
    std::error_code absent;
    return is_regular_file(path, absent) ? last_write_time(path, absent)
                                         : fs::file_time_type::min();
}

}  // namespace

TracePath::TracePath(std::string pattern) : pattern_{std::move(pattern)} {
    std::error_code folder_is_gone;
    folder_ = fs::current_path(folder_is_gone);
}

fs::path TracePath::as_given() const { return folder_ / expand_path(pattern_, getpid(), rank()); }

void TracePath::claim() {
    claimed_ = as_given();
    rank_at_claim_ = rank();
    claimed_at_ = fs::file_time_type::clock::now();
    last_written_ = time_written(claimed_);
    const std::string inherited = read_text_setting(owner_variable);
    if (inherited.ends_with(':' + claimed_.string())) {
        std::from_chars(inherited.data(), inherited.data() + inherited.size(), owner_);
        is_inherited_ = true;
        return;
    }
    owner_ = getpid();
    // Another thread might be reading the environment.
    if (__libc_single_threaded != 0) {
        setenv(owner_variable, fmt::format("{}:{}", owner_, claimed_.string()).c_str(), 1);
    }
}

void TracePath::give_up_claim() const noexcept {
    if (owner_ == getpid()) {
        unsetenv(owner_variable);
    }
}

fs::path TracePath::own() const {
    const fs::path given = as_given();
    const fs::file_time_type written = time_written(given);
    return written > claimed_at_ && written != last_written_ && written != saved_at_
               ? with_infix(given, std::to_string(getpid()))
               : for_snapshots();
}

fs::path TracePath::save_as_own(const Trace& trace) {
    fs::path path = own();
    trace.save(path);
    if (std::error_code ignored;
        saved_by_ == getpid() && saved_ != path && time_written(saved_) == saved_at_) {
        remove(saved_, ignored);
    }
    saved_ = path;
    saved_at_ = time_written(path);
    saved_by_ = getpid();
    return path;
}

fs::path TracePath::for_snapshots() const {
    const fs::path given = as_given();
    return given == claimed_ && owner_ != getpid() ? with_infix(given, std::to_string(getpid()))
                                                   : given;
}

std::array<fs::path, 2> TracePath::names_to_try() const {
    // Process ids come round again, and stay the same through exec.
    fs::path other = with_infix(as_given(), std::to_string(getpid()));
    for (int attempt = 2; exists(other); ++attempt) {
        other = with_infix(as_given(), fmt::format("{}-{}", getpid(), attempt));
    }
    const bool wrote_it_before_exec = is_inherited_ && exists(as_given());
    return {own() == as_given() && !wrote_it_before_exec ? as_given() : other, other};
}

bool TracePath::is_first() const { return owner_ == getpid() && !is_inherited_; }

fs::path with_infix(const fs::path& path, const std::string& infix) {
    std::string text = path;
    return text.insert(text.size() - format_of(path).extension.size(), '.' + infix);
}

}  // namespace tare::detail
