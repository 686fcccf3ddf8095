#include <algorithm>

#include "profiler/formats/writers.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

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
    for (const SummaryRow& row :
         summarize_source(trace, {GroupBy::tree, SortBy::name}, false).rows) {
        lengths.resize(row.depth + 1);
        stack.resize(lengths.back());
        stack += row.depth > 0 ? ";" : "";
        std::ranges::transform(row.name.empty() ? "(unnamed)" : row.name, std::back_inserter(stack),
                               harmless);
        lengths.push_back(stack.size());
        if (row.times().self_ns > 0) {
            out.append(stack).append(" ").append(std::to_string(row.times().self_ns)).append("\n");
        }
        if (out.size() >= piece_bytes) {
            sink(out);
            out.clear();
        }
    }
    sink(out);
}

}  // namespace tare::detail
