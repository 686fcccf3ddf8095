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

}  // namespace

TracePath::TracePath(std::string pattern) : pattern_{std::move(pattern)} {
    std::error_code folder_is_gone;
    folder_ = fs::current_path(folder_is_gone);
}

fs::path TracePath::as_given() const { return folder_ / expand_path(pattern_, getpid(), rank()); }

bool TracePath::has_rank() const {
    return expand_path(pattern_, 0, 0) != expand_path(pattern_, 0, 1);
}

void TracePath::claim() {
    claimed_ = as_given();
    claimer_ = getpid();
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

bool TracePath::is_owner() const { return as_given() != claimed_ || owner_ == getpid(); }

NameRequest TracePath::request() const {
    NameRequest request{as_given()};
    // A pipe or a device cannot be mapped.
    if (format_of(request.wanted).write != write_native_trace ||
        (exists(request.wanted) && !is_regular_file(request.wanted))) {
        request.suffix = working_file_suffix;
    } else {
        request.wanted = weakly_canonical(request.wanted);  // A link stays a link.
    }
    if (!is_owner()) {
        request.replaces = Replaces::nothing;
    } else if (is_inherited_ && as_given() == claimed_) {
        request.replaces = Replaces::empty_recording;  // This process owned it before an exec.
    }
    if (claimer_ != getpid()) {
        request.started = time_of_start();
    }
    return request;
}

fs::path TracePath::for_snapshots() const {
    return is_owner() ? as_given() : with_infix(as_given(), std::to_string(getpid()));
}

}  // namespace tare::detail
