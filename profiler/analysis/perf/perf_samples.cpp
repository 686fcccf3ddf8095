#include "profiler/analysis/perf/perf_samples.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "profiler/model/function_stack.hpp"

namespace tare::detail {
namespace {

constexpr std::array<std::string_view, 4> own_threads{"tare keeper", "tare packer", "tare sampler",
                                                      "tare watcher"};

std::string_view without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Takes the number off the end of `rest`, which must have `separator` before it.
std::uint64_t take_last_number(std::string_view& rest, char separator, std::string_view line) {
    rest = without_blanks(rest);
    const std::size_t start = rest.find_last_not_of("0123456789");
    std::uint64_t number = 0;
    if (start == std::string_view::npos || rest[start] != separator ||
        std::from_chars(rest.data() + start + 1, rest.data() + rest.size(), number).ec !=
            std::errc{}) {
        throw std::runtime_error{
            fmt::format("perf script printed a line that tare cannot read: {:.200}", line)};
    }
    rest = rest.substr(0, start);
    return number;
}

/// A frame is an address, a symbol, and its file in parentheses. Both may have parentheses inside.
std::string function_in(std::string_view frame) {
    frame = without_blanks(frame);
    frame.remove_prefix(std::min(frame.size(), frame.find(' ') + 1));
    std::size_t file_start = frame.rfind(" (/");
    file_start = file_start != std::string_view::npos ? file_start : frame.rfind(" (");
    const std::string_view symbol = frame.substr(0, file_start);
    if (symbol != "[unknown]" || file_start == std::string_view::npos) {
        return std::string{symbol.substr(0, std::min(symbol.find("@@"), symbol.find("@GLIBC")))};
    }
    // Code with no symbol goes by its file's name.
    std::string_view file = frame.substr(file_start + 2, frame.size() - file_start - 3);
    file.remove_prefix(file.rfind('/') + 1);
    return file.starts_with('[') ? std::string{file} : fmt::format("[{}]", file);
}

}  // namespace

std::vector<std::string> perf_script_arguments() {
    return {"--ns", "--no-inline", "--show-lost-events", "--fields",
            "comm,pid,tid,time,period,ip,sym,dso"};
}

/// The line is "NAME PID/TID SECONDS.NS: PERIOD", and a thread's name may be any text.
void PerfScriptReader::start_sample(std::string_view line) {
    // Such a line ends at a line break in the name, which has at most 15 bytes.
    if (line.size() <= 15) {
        name_lines_.append(line).append("\n");
        return;
    }
    const std::string earlier_lines = std::exchange(name_lines_, {});
    std::string_view rest = line;
    const std::uint64_t last_number = take_last_number(rest, ' ', line);
    if (rest.ends_with("PERF_RECORD_LOST lost")) {
        read_.lost += last_number;
        return;
    }
    has_frames_next_ = true;
    rest = without_blanks(rest);
    rest.remove_suffix(rest.ends_with(':') ? 1 : 0);
    const std::uint64_t nanoseconds = take_last_number(rest, '.', line);
    const std::uint64_t seconds = take_last_number(rest, ' ', line);
    // A thread that is exiting has lost its id.
    if (without_blanks(rest).ends_with("-1")) {
        return;
    }
    const auto thread = static_cast<std::uint32_t>(take_last_number(rest, '/', line));
    const std::string padded = fmt::format(" {}", rest);  // The name may be empty.
    const std::size_t name_end = padded.rfind(' ');
    std::uint32_t process = 0;
    std::from_chars(padded.data() + name_end + 1, padded.data() + padded.size(), process);
    const std::string_view name = without_blanks(std::string_view{padded}.substr(0, name_end));
    if (std::ranges::find(own_threads, name) == own_threads.end()) {
        thread_ = &read_.processes[process][thread];
        thread_->name = earlier_lines + std::string{name};
        sample_ = {static_cast<std::int64_t>(seconds * 1'000'000'000 + nanoseconds),
                   static_cast<std::uint32_t>(last_number), 0};
    }
}

void PerfScriptReader::end_sample() {
    if (thread_ != nullptr) {
        std::string stack;
        for (const std::string& frame : std::views::reverse(frames_)) {
            stack.append(stack.empty() ? 0 : 1, frame_separator).append(frame);
        }
        sample_.stack = read_.stacks.id_of(stack.empty() ? "[unknown]" : stack);
        std::exchange(thread_, nullptr)->samples.push_back(sample_);
    }
    frames_.clear();
    has_frames_next_ = false;
}

void PerfScriptReader::add_line(std::string_view line) {
    if (has_frames_next_ && line.starts_with('\t')) {
        frames_.push_back(function_in(line));
        return;
    }
    end_sample();
    if (!without_blanks(line).empty()) {
        start_sample(line);
    }
}

PerfSamples PerfScriptReader::finish() && {
    end_sample();
    for (auto& [process, threads] : read_.processes) {
        for (auto& [id, thread] : threads) {
            std::ranges::stable_sort(thread.samples, {}, &PerfSamples::Sample::at_ns);
        }
    }
    return std::move(read_);
}

}  // namespace tare::detail
