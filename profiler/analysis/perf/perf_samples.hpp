#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/model/text_ids.hpp"

namespace tare::detail {

/// What perf saw of some processes.
struct PerfSamples {
    struct Sample {
        std::int64_t at_ns;  ///< On CLOCK_MONOTONIC.
        std::uint32_t period_ns;
        NameId stack;  ///< In `stacks`.
    };
    struct Thread {
        std::string name;
        std::vector<Sample> samples;
    };
    /// By the kernel's id.
    using Threads = std::map<std::uint32_t, Thread>;

    std::map<std::uint32_t, Threads> processes;
    TextIds stacks;  ///< As function_stack.hpp spells them.
    std::uint64_t lost = 0;
};

/// The arguments with which `perf script` prints what PerfScriptReader takes.
std::vector<std::string> perf_script_arguments();

/// Takes the output of `perf script`, line by line. The samples of tare's own threads are left out.
class PerfScriptReader {
public:
    /// Throws std::runtime_error if the line is none that perf prints.
    void add_line(std::string_view line);
    /// Each thread's samples are in order of time.
    PerfSamples finish() &&;

private:
    void start_sample(std::string_view line);
    void end_sample();

    PerfSamples read_;
    std::string name_lines_;  ///< Of the next sample's thread, if its name has line breaks.
    // Of the sample whose frames are being read.
    bool has_frames_next_ = false;
    PerfSamples::Thread* thread_ = nullptr;
    PerfSamples::Sample sample_{};
    std::vector<std::string> frames_;  ///< Innermost first.
};

}  // namespace tare::detail
