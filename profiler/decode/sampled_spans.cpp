#include "profiler/decode/sampled_spans.hpp"

namespace tare::detail {

Sampling sampling_of(const SampleTally& tally, std::int64_t duration_ns) {
    // With no sample at all, any range may have had the whole run.
    return {tally.samples, tally.total_ns > 0 ? tally.squared_ns / tally.total_ns
                                              : static_cast<double>(duration_ns)};
}

void add_to_facts(const ThreadCounts& thread, TraceFacts& facts) {
    facts.unmatched_ends += thread.unmatched_ends;
    if (facts.sampling) {
        add_to(facts.sampling->unsampled_ns, thread.unsampled_ns);
    }
}

void visit_sampled_nodes(const ThreadCounts& thread, TraceVisitor& visitor) {
    // One more node, under the root, holds the flat ones.
    static const NodeCounts no_callers{"(callers not kept: memory limit)", 0, 0, 0, 0};
    const std::size_t count = thread.nodes.size();
    std::vector<std::vector<std::size_t>> children(count + 1);
    for (std::size_t index = 1; index < count; ++index) {
        if (const NodeCounts& node = thread.nodes[index]; node.parent >= 0 || node.calls > 0) {
            children[node.parent >= 0 ? static_cast<std::size_t>(node.parent) : count].push_back(
                index);
        }
    }
    if (!children[count].empty()) {
        children[0].push_back(count);
    }

    // Without recursion: a tree may be ten thousand deep.
    struct Open {
        Span span;
        std::size_t index;
        std::size_t children_visited = 0;
    };
    const auto node_at = [&](std::size_t index) -> const NodeCounts& {
        return index < count ? thread.nodes[index] : no_callers;
    };
    std::int64_t now_ns = 0;
    for (std::vector<Open> open{{Span{}, 0}};;) {
        Open& innermost = open.back();
        if (innermost.children_visited < children[innermost.index].size()) {
            const std::size_t index = children[innermost.index][innermost.children_visited++];
            Span span{static_cast<std::uint32_t>(open.size() - 1)};
            span.name = node_at(index).name;
            span.start_ns = span.end_ns = now_ns;
            visitor.begin(span);
            open.push_back({span, index});
        } else if (open.size() > 1) {
            const NodeCounts& node = node_at(innermost.index);
            innermost.span.end_ns = now_ns += node.self_ns;
            innermost.span.edit_details().sampled = {node.calls, node.squared_ns,
                                                     thread.unsampled_ns, node.off_cpu_ns};
            visitor.end(innermost.span);
            open.pop_back();
        } else {
            return;
        }
    }
}

}  // namespace tare::detail
