#include "profiler/base/warn.hpp"

#include <exception>
#include <string>

#include "profiler/base/descriptor.hpp"
#include "profiler/base/no_cancellation.hpp"
#include "profiler/base/own_descriptors.hpp"

namespace tare::detail {
namespace {

constinit FileIdentity standard_error_at_load{};

[[gnu::constructor(101)]] void note_standard_error() noexcept {
    const KeepErrno keep_errno;
    standard_error_at_load = identity_of(STDERR_FILENO);
}

}  // namespace

void warn_unless_redirected(std::string_view message) noexcept {
    const KeepErrno keep_errno;
    const NoCancellation no_cancellation;
    try {
        const std::string line = std::string{"tare: "}.append(message) + '\n';
        run_with_standard_descriptors([&] {
            if (identity_of(STDERR_FILENO) == standard_error_at_load) {
                const NoWriteSignals no_signals;
                [[maybe_unused]] const ssize_t no_one_to_tell =
                    write(STDERR_FILENO, line.data(), line.size());
            }
        });
    } catch (const std::exception&) {
        return;  // There is no safe way left to say anything.
    }
}

}  // namespace tare::detail
