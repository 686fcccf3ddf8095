#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>

#include "profiler/model/thread_usage.hpp"

namespace tare::detail {

/// One input of a range, spelled as in PyTorch's traces.
struct InputText {
    std::string type;
    /// Lists in brackets, such as "[8,50]", or "[[8,1],null]" for a list of inputs.
    std::string dims = "[]";
    std::string strides = "[]";
    std::string value;
};

struct KernelCall {
    std::string tag;
    int rank = 0;
    int device = -1;  ///< Negative for the CPU.
};

/// The device work that a host range launched.
struct DeviceTime {
    enum class State : std::uint8_t { unresolved, captured, timed };

    State state = State::unresolved;
    int device = 0;
    std::int64_t length_ns = 0;
    std::uint64_t peak_bytes = 0;
};

/// Marks a span as the aggregate of a thread's calls along one call path. The span's length is
/// their estimated total time, and its start means nothing.
struct SampledCalls {
    std::uint64_t calls = 0;
    /// The variance of the estimated self time, in square nanoseconds.
    double self_variance = 0;
    /// The thread's time that no sample covers. Any of it may belong to these calls.
    std::int64_t unsampled_ns = 0;
    std::int64_t off_cpu_ns = 0;  ///< Of the self time.
};

/// A non-string value from another tool's trace, kept as its original JSON so that no digit
/// changes.
struct ForeignValue {
    std::string json;
};

/// Something that tare passes on without interpreting it.
struct Argument {
    std::string key;
    std::variant<std::string, ForeignValue> value;

    /// The text itself, or the other value's JSON.
    [[nodiscard]] const std::string& text() const {
        const auto* const foreign = std::get_if<ForeignValue>(&value);
        return foreign != nullptr ? foreign->json : std::get<std::string>(value);
    }
};

/// Null if none has that key.
inline const Argument* find_argument(const std::vector<Argument>& arguments, std::string_view key) {
    const auto found = std::ranges::find(arguments, key, &Argument::key);
    return found != arguments.end() ? &*found : nullptr;
}

/// The fields that few spans have, stored out of line.
struct Details {
    std::string category{};
    std::optional<std::vector<InputText>> inputs{};
    std::optional<KernelCall> kernel{};
    std::optional<DeviceTime> device{};
    std::vector<Argument> arguments{};
    /// The time directly inside it for which the ranges were dropped.
    std::int64_t unrecorded_ns = 0;
    std::optional<SampledCalls> sampled{};
    /// A device's time in the copies and fills that were launched inside it.
    std::int64_t transfer_ns = 0;
    /// The members of its Chrome event, outside `args`, that tare does not interpret.
    std::vector<Argument> members{};
    /// The `ph` of a viewer event.
    std::string phase{};
    /// Absent if the thread only ran, or if its trace has no readings.
    std::optional<ThreadUsage> usage{};
    std::string id{};  ///< As the program gave it.
};

/// A range, an asynchronous span, or a mark, which has no length. A value of a counter is a mark
/// too, and so is a function sample.
struct Span {
    Span() = default;
    /// Lets a vector emplace a span without first zeroing it.
    explicit Span(std::uint32_t own_depth) : depth{own_depth} {}

    /// It lasts as long as the trace.
    std::string_view name;
    /// Within one trace, spans with the same id have the same name, and ids are small. 0 for a name
    /// recorded as text, since the number of such names is unbounded.
    NameId name_id = 0;
    std::uint32_t depth = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    /// tare's own time within the range, including its descendants. Never negative, and 0 in a
    /// trace with no calibration. It is right only on average, so it may exceed a short range's
    /// length.
    std::int64_t overhead_ns = 0;
    Link link;
    /// May be null. Copies of a span share the details, so they are immutable once it has ended.
    std::shared_ptr<Details> details;
    /// A counter's value, or the ns of CPU time that a function sample stands for. Finite.
    double value = 0;
    bool is_mark = false;
    bool is_counter = false;
    /// A profiler saw the thread here. The name is its native stack: function_stack.hpp reads it.
    bool is_function_sample = false;
    bool is_backward = false;
    /// Still open at the stop, or its end was dropped. `end_ns` is then the latest it can be.
    bool unfinished = false;
    /// The range ended before one of its children, and so counts as asynchronous.
    bool ended_early = false;

    /// May be negative: clamping would bias sums.
    [[nodiscard]] std::int64_t corrected_ns() const { return end_ns - start_ns - overhead_ns; }

    [[nodiscard]] bool has_only_name_and_times() const {
        return details == nullptr && link.number < 0 && !unfinished && !ended_early;
    }

    /// Null if it has none.
    [[nodiscard]] const ThreadUsage* usage() const {
        return details != nullptr && details->usage ? &*details->usage : nullptr;
    }
    [[nodiscard]] std::int64_t off_cpu_ns() const {
        return usage() != nullptr ? usage()->off_cpu_ns() : 0;
    }
    void add_usage(const ThreadUsage& more) {
        std::optional<ThreadUsage>& own = edit_details().usage;
        (own ? *own : own.emplace()).add(more);
    }

    Details& edit_details() {
        if (details == nullptr) {
            details = std::make_shared<Details>();
        }
        return *details;
    }
};

}  // namespace tare::detail
