#include <algorithm>

#include "profiler/formats/writers.hpp"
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

}  // namespace

void write_folded_stacks(const TraceSource& trace, const Sink& sink) {
    std::string out;
    std::string stack;
    std::vector<std::size_t> lengths{0};
    const std::vector<SummaryRow> rows =
        summarize_source(trace, {GroupBy::tree, SortBy::name}, false).rows;
    for (auto row = rows.begin(); row != rows.end();) {
        const std::size_t depth = row->depth;
        lengths.resize(depth + 1);
        stack.resize(lengths.back());
        stack += depth > 0 ? ";" : "";
        std::int64_t self_ns = 0;
        if (depth < most_frames && stack.size() < most_stack_bytes) {
            std::ranges::transform(row->name.empty() ? "(unnamed)" : row->name,
                                   std::back_inserter(stack), harmless);
            self_ns = row++->times().self_ns;
        } else {
            stack += "(deeper frames)";
            for (; row != rows.end() && row->depth >= depth; ++row) {
                add_to(self_ns, row->times().self_ns);
            }
        }
        lengths.push_back(stack.size());
        if (self_ns > 0) {
            out.append(stack).append(" ").append(std::to_string(self_ns)).append("\n");
        }
        if (out.size() >= piece_bytes) {
            sink(out);
            out.clear();
        }
    }
    sink(out);
}

}  // namespace tare::detail
