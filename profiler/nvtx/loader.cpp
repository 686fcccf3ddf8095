// What `tare record` has NVTX load. NVTX says nothing when a library cannot be loaded, so this one
// needs only the C library and no thread-local storage. It loads the collector, or says why not.

#include <dlfcn.h>
#include <errno.h>  // NOLINT(modernize-deprecated-headers): for program_invocation_short_name.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <climits>

#include "profiler/control/part_names.hpp"

namespace tare::detail {
namespace {

using Path = std::array<char, PATH_MAX>;

void report_failure(const char* cause) noexcept {
    const char* const prefix = std::getenv(parts_prefix_variable);
    Path path{};
    const bool has_file = prefix != nullptr && std::snprintf(path.data(), path.size(), "%s%s",
                                                             prefix, load_failures_name) > 0;
    const int file =
        has_file ? open(path.data(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    dprintf(file >= 0 ? file : STDERR_FILENO,
            "the NVTX collector could not be loaded into %s: %s\n", program_invocation_short_name,
            cause);
    if (file >= 0) {
        close(file);
    }
}

/// Calls the collector's function of that name. Returns 0, NVTX's failure, if it cannot.
template <class Argument>
int pass_on(const char* function, Argument argument) noexcept {
    Dl_info own{};
    const char* const slash = dladdr(reinterpret_cast<const void*>(&report_failure), &own) != 0
                                  ? std::strrchr(own.dli_fname, '/')
                                  : nullptr;
    Path path{};
    static_cast<void>(
        std::snprintf(path.data(), path.size(), "%.*s%s",
                      slash != nullptr ? static_cast<int>(slash + 1 - own.dli_fname) : 0,
                      slash != nullptr ? own.dli_fname : "", collector_file_name));
    void* const collector = dlopen(path.data(), RTLD_NOW);
    void* const entry = collector != nullptr ? dlsym(collector, function) : nullptr;
    if (entry == nullptr) {
        report_failure(dlerror());
        return 0;
    }
    return reinterpret_cast<int (*)(Argument)>(entry)(argument);
}

}  // namespace
}  // namespace tare::detail

// NOLINTBEGIN(readability-identifier-naming): NVTX looks for these names.
extern "C" int InitializeInjectionNvtx2(const void* (*get_export_table)(unsigned id)) {
    return tare::detail::pass_on("InitializeInjectionNvtx2", get_export_table);
}

extern "C" int InitializeInjectionNvtxExtension(void* module) {
    return tare::detail::pass_on("InitializeInjectionNvtxExtension", module);
}
// NOLINTEND(readability-identifier-naming)
