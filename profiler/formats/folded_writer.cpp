#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "profiler/formats/writers.hpp"
#include "profiler/model/demangle.hpp"
#include "profiler/model/function_stack.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

// Each line repeats its whole stack, so without a limit the output would grow as the square of the
// depth.
constexpr std::size_t most_frames = 1024;
constexpr std::size_t most_stack_bytes = 256 << 10;

/// The format has no escapes: a semicolon ends a frame, and a line break a stack.
char harmless(char character) {
    if (character == ';') {
        return ':';
    }
    return static_cast<unsigned char>(character) < ' ' ? ' ' : character;
}

/// Adds the frame of a range at that depth. Returns false if the stack is cut there instead.
bool add_frame(std::string& stack, std::size_t depth, std::string_view name) {
    stack += depth > 0 ? ";" : "";
    if (depth >= most_frames || stack.size() >= most_stack_bytes) {
        stack += "(deeper frames)";
        return false;
    }
    std::ranges::transform(name.empty() ? "(unnamed)" : name, std::back_inserter(stack), harmless);
    return true;
}

/// The CPU time in each native stack.
using NativeStacks = std::map<std::string_view, std::int64_t>;

/// Sorts a trace's function samples by the stack of ranges around them.
struct NativeStackFinder final : TraceVisitor {
    std::map<std::string, NativeStacks> by_ranges;
    std::vector<std::string_view> open;

    [[nodiscard]] bool wants_inputs() const override { return false; }
    void begin(const Span& range) override { open.push_back(range.name); }
    void end(const Span& /*range*/) override { open.pop_back(); }
    void mark(const Span& sample) override {
        if (sample.is_function_sample) {
            std::string ranges;
            for (std::size_t depth = 0;
                 depth < open.size() && add_frame(ranges, depth, demangled(open[depth])); ++depth) {
            }
            add_to(by_ranges[ranges][sample.name], sampled_ns(sample));
        }
    }
};

/// The bytes of the callers that all of some stacks begin with, apart from the last of them. Those
/// lie above the function that holds the range.
std::size_t shared_callers_bytes(
    const std::ranges::subrange<NativeStacks::const_iterator>& stacks) {
    const std::string first = std::string{stacks.begin()->first} + frame_separator;
    std::string_view shared = first;
    for (const auto& [stack, time_ns] : stacks) {
        const auto same =
            static_cast<std::size_t>(std::ranges::mismatch(shared, stack).in1 - shared.begin());
        const bool ends_here =
            same == stack.size() && shared.substr(same).starts_with(frame_separator);
        shared = shared.substr(
            0, ends_here ? same + 1 : shared.substr(0, same).rfind(frame_separator) + 1);
    }
    return shared.size() < 2 ? 0 : shared.rfind(frame_separator, shared.size() - 2) + 1;
}

/// Stacks are trimmed in groups with one outermost frame, since an unwinder may give up half-way.
NativeStacks without_shared_callers(const NativeStacks& stacks) {
    const auto root_of = [](const auto& entry) {
        return entry.first.substr(0, entry.first.find(frame_separator));
    };
    NativeStacks trimmed;
    for (auto first = stacks.begin(); first != stacks.end();) {
        const auto end = std::find_if(first, stacks.end(), [&](const auto& other) {
            return root_of(other) != root_of(*first);
        });
        for (const std::size_t skipped = shared_callers_bytes({first, end}); first != end;
             ++first) {
            add_to(trimmed[first->first.substr(skipped)], first->second);
        }
    }
    return trimmed;
}

class FoldedLines {
public:
    explicit FoldedLines(const Sink& sink) : sink_{sink} {}

    void add(std::string_view stack, std::int64_t self_ns) {
        if (self_ns > 0) {
            out_.append(stack).append(" ").append(std::to_string(self_ns)).append("\n");
        }
        if (out_.size() >= piece_bytes) {
            flush();
        }
    }

    /// Adds the native stacks under `ranges`, scaled down if together they exceed `most_ns`, as
    /// they may by chance and by tare's own time. Returns their time.
    std::int64_t add_functions(const std::string& ranges, const NativeStacks& stacks,
                               std::int64_t most_ns) {
        double sum_ns = 0;
        for (const auto& [stack, time_ns] : stacks) {
            sum_ns += static_cast<double>(time_ns);
        }
        const double scale = std::fmin(1, static_cast<double>(most_ns) / std::fmax(1, sum_ns));
        std::int64_t added_ns = 0;
        for (const auto& [stack, time_ns] : stacks) {
            std::string line = ranges.empty() ? "" : ranges + ';';
            std::ranges::transform(stack, std::back_inserter(line), [](char letter) {
                return letter == frame_separator ? ';' : harmless(letter);
            });
            const auto part_ns =
                static_cast<std::int64_t>(std::fmin(1e18, scale * static_cast<double>(time_ns)));
            add(line, part_ns);
            add_to(added_ns, part_ns);
        }
        return added_ns;
    }

    void flush() {
        sink_(out_);
        out_.clear();
    }

private:
    const Sink& sink_;
    std::string out_;
};

}  // namespace

void write_folded_stacks(const TraceSource& trace, const Sink& sink) {
    NativeStackFinder functions;
    if (trace.facts().has_function_samples) {
        trace.visit(functions);
    }
    FoldedLines lines{sink};
    std::string stack;
    std::vector<std::size_t> lengths{0};
    const std::vector<SummaryRow> rows =
        summarize_source(trace, {GroupBy::tree, SortBy::name}, false).rows;
    for (auto row = rows.begin(); row != rows.end();) {
        const std::size_t depth = row->depth;
        lengths.resize(depth + 1);
        stack.resize(lengths.back());
        std::int64_t self_ns = 0;
        if (add_frame(stack, depth, row->name)) {
            self_ns = row++->times().self_ns;
        } else {
            for (; row != rows.end() && row->depth >= depth; ++row) {
                add_to(self_ns, row->times().self_ns);
            }
        }
        lengths.push_back(stack.size());
        if (const auto inside = functions.by_ranges.extract(stack)) {
            self_ns -= lines.add_functions(stack, without_shared_callers(inside.mapped()), self_ns);
        }
        lines.add(stack, self_ns);
    }
    if (const auto outside = functions.by_ranges.extract("")) {
        lines.add_functions("", outside.mapped(), std::numeric_limits<std::int64_t>::max());
    }
    lines.flush();
}

}  // namespace tare::detail
