#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "profiler/analysis/perf/perf_samples.hpp"
#include "profiler/base/descriptor.hpp"

namespace tare::detail {

struct PerfOptions {
    /// Samples for each second of CPU time. An odd number keeps no step with the program's timers.
    unsigned frequency = 1999;
    /// As `perf record --call-graph` takes it. Only `dwarf` is right without frame pointers.
    std::string call_graph = "dwarf";
};

/// Why perf cannot sample this process, as far as that shows without starting it; or empty.
std::string_view perf_unavailable();

/// Has perf sample this process, and all that it starts from now on. perf is not the parent of
/// those, so they get the signals, streams and exit statuses that they would without it.
class PerfRecording {
public:
    /// Returns once perf is sampling. Its files begin with `prefix`. Throws std::runtime_error with
    /// the cause and what to do about it.
    PerfRecording(const std::filesystem::path& prefix, const PerfOptions& options);
    PerfRecording(const PerfRecording&) = delete;
    PerfRecording& operator=(const PerfRecording&) = delete;
    /// Stops perf, and removes its files.
    ~PerfRecording();

    /// Stops perf, and has it name the functions. Throws std::runtime_error.
    PerfSamples finish();

private:
    /// Its output goes to `out`, its messages to their file, and it inherits `kept` as
    /// descriptor 3.
    [[nodiscard]] pid_t start_perf(std::vector<std::string> command, int out, int kept) const;
    void stop() noexcept;
    void remove_files() const noexcept;
    [[nodiscard]] std::string messages() const;

    std::filesystem::path data_;
    std::filesystem::path messages_;
    Descriptor control_;
    pid_t perf_ = 0;
};

}  // namespace tare::detail
