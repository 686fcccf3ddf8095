#include "profiler/decode/sampled_spans.hpp"

#include <algorithm>

#include "profiler/decode/hook_prices.hpp"
#include "profiler/model/input_text.hpp"

namespace tare::detail {
namespace {

/// See CallTree::add_hook_costs().
bool holds_hook_costs(const NodeCounts& node) {
    return node.parent < 0 && node.name.empty() && hook_of(node.name_id) != Hook::none;
}

/// The means of the thread's calibrations, which are made once in so many calls.
HookPrices hook_prices_of(const ThreadCounts& thread) {
    HookPrices prices;
    for (const NodeCounts& node : thread.nodes) {
        if (holds_hook_costs(node) && node.calls > 0) {
            const auto calibrations = static_cast<double>(node.calls);
            prices.set(static_cast<std::size_t>(hook_of(node.name_id)),
                       static_cast<double>(node.self_ns) / calibrations,
                       static_cast<double>(node.off_cpu_ns) / calibrations);
        }
    }
    return prices;
}

}  // namespace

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
    const HookPrices prices = hook_prices_of(thread);
    for (const NodeCounts& node : thread.nodes) {
        if (const auto [inside_ns, outside_ns] = prices.of(node.name_id);
            inside_ns + outside_ns > 0 && !holds_hook_costs(node)) {
            facts.add_calibration(
                {.hooked_calls = node.calls,
                 .hooks_ns = static_cast<double>(node.calls) * (inside_ns + outside_ns)});
        }
    }
}

void visit_sampled_nodes(const ThreadCounts& thread, TraceVisitor& visitor) {
    // One more node, under the root, holds the flat ones.
    static const NodeCounts no_callers{"(callers not kept: memory limit)", 0, 0, 0, 0};
    const std::size_t count = thread.nodes.size();
    std::vector<std::vector<std::size_t>> children(count + 1);
    for (std::size_t index = 1; index < count; ++index) {
        if (const NodeCounts& node = thread.nodes[index];
            node.parent >= 0 || (node.calls > 0 && !holds_hook_costs(node))) {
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
    const HookPrices prices = hook_prices_of(thread);
    std::int64_t now_ns = 0;
    for (std::vector<Open> open{{Span{}, 0}};;) {
        Open& innermost = open.back();
        if (innermost.children_visited < children[innermost.index].size()) {
            const std::size_t index = children[innermost.index][innermost.children_visited++];
            Span span{static_cast<std::uint32_t>(open.size() - 1)};
            span.name = node_at(index).name;
            if (hook_of(node_at(index).name_id) == Hook::torch_operator) {
                if (std::vector<InputText> shapes = take_shapes(span.name); !shapes.empty()) {
                    span.edit_details().inputs = std::move(shapes);
                }
            }
            span.start_ns = span.end_ns = now_ns;
            visitor.begin(span);
            open.push_back({span, index});
        } else if (open.size() > 1) {
            const NodeCounts& node = node_at(innermost.index);
            innermost.span.end_ns = now_ns += node.self_ns;
            innermost.span.edit_details().sampled = {node.calls, node.squared_ns,
                                                     thread.unsampled_ns, node.off_cpu_ns};
            const auto calls =
                static_cast<std::int64_t>(std::min<std::uint64_t>(node.calls, INT64_MAX));
            const auto [inside_ns, outside_ns] = prices.of(node.name_id);
            add_to(innermost.span.overhead_ns, scaled_time(calls, inside_ns));
            std::int64_t& callers_overhead_ns = open.end()[-2].span.overhead_ns;
            add_to(callers_overhead_ns, innermost.span.overhead_ns);
            add_to(callers_overhead_ns, scaled_time(calls, outside_ns));
            visitor.end(innermost.span);
            open.pop_back();
        } else {
            return;
        }
    }
}

}  // namespace tare::detail
