#include "profiler/model/path_tree.hpp"

#include <algorithm>
#include <utility>

#include "profiler/model/function_stack.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {
namespace {

void add_figures(CallPath& path, const CallPath& more) {
    path.calls += more.calls;
    path.self.add(more.self);
    add_to(path.asynchronous_ns, more.asynchronous_ns);
    path.self_variance += more.self_variance;
}

}  // namespace

std::vector<std::int64_t> with_descendants(const std::vector<CallPath>& paths,
                                           std::vector<std::int64_t> times) {
    for (std::size_t index = paths.size(); --index > 0;) {
        add_to(times[paths[index].parent], times[index]);
    }
    return times;
}

PathTree::PathTree(const PathLimits& limits) : limits_{limits}, paths_(1), open_(1) {}

std::uint32_t PathTree::add_path(std::uint32_t parent, NameId name) {
    paths_.push_back({name, parent});
    return index_.add_last(paths_);
}

[[gnu::always_inline]] inline std::uint32_t PathTree::path_for(std::uint32_t parent, NameId name) {
    const std::uint32_t known = index_.find(paths_, parent, name);
    return known != 0 ? known : add_path(parent, name);
}

[[gnu::always_inline]] inline void PathTree::push(NameId name) {
    if (paths_.size() >= limits_.paths) [[unlikely]] {
        merge_smallest_paths();
    }
    const std::uint32_t base = open_.back().base;
    const std::uint32_t depth = open_.back().base_depth;
    const bool is_recursive = grown_to(open_counts_, name)++ > 0;
    Open& call = open_.emplace_back();
    call.name = name;
    call.base = call.path = path_for(base, name);
    call.base_depth = depth + 1;
    if (depth >= (is_recursive ? limits_.recursion_depth : limits_.depth)) [[unlikely]] {
        call.base = base;
        call.base_depth = depth;
        is_flattened_ = true;
    }
}

[[gnu::always_inline]] inline void PathTree::pop() {
    --open_counts_[open_.back().name];
    open_.pop_back();
}

CallPath& PathTree::path_outside_stack(NameId name) {
    if (paths_.size() >= limits_.paths) {
        merge_smallest_paths();
    }
    return paths_[path_for(0, name)];
}

// A quarter of the paths stay, and each of those may get a child for the rest. So the work for each
// new path is constant, and a path that becomes hot late in a run still finds room.
void PathTree::merge_smallest_paths() {
    std::vector<std::int64_t> weights(paths_.size());
    std::ranges::transform(paths_, weights.begin(),
                           [](const CallPath& path) { return path.self.length_ns; });
    weights = with_descendants(paths_, std::move(weights));
    for (const Open& call : open_) {
        weights[call.path] = std::numeric_limits<std::int64_t>::max();
    }
    std::vector<std::int64_t> ranked = weights;
    const auto bar = ranked.begin() + std::ssize(ranked) / 4;
    std::ranges::nth_element(ranked, bar, std::greater{});
    const std::int64_t most_merged_ns =
        std::min(*bar, std::numeric_limits<std::int64_t>::max() - 1);

    const NameId merged = names_.id_of(merged_name);
    const std::vector<CallPath> old = std::exchange(paths_, std::vector<CallPath>(1));
    index_.clear();
    std::vector<std::uint32_t> places(old.size());
    const auto stays = [&](std::size_t index) { return weights[index] > most_merged_ns; };
    for (std::size_t index = 1; index < old.size(); ++index) {
        const std::uint32_t parent = places[old[index].parent];
        places[index] = stays(old[index].parent)
                            ? path_for(parent, stays(index) ? old[index].name : merged)
                            : parent;
        add_figures(paths_[places[index]], old[index]);
    }
    for (Open& call : open_) {
        call.path = places[call.path];
        call.base = places[call.base];
    }
    for (auto& [path, stacks] : std::exchange(functions_, {})) {
        if (stays(path)) {
            functions_[places[path]] = std::move(stacks);
        }
    }
    // The open calls alone may be more than the limit.
    limits_.paths = std::max(limits_.paths, paths_.size() * 3 / 2);
    has_merged_paths_ = true;
}

void PathTree::thread(const ThreadInfo& thread) {
    counts_ranges_ = !thread.repeats_host && !thread.has_totals;
}

void PathTree::begin(const Span& range) { push(names_.id_of(range)); }

void PathTree::end(const Span& range) {
    if (counts_ranges_) {
        CallPath& path = paths_[open_.back().path];
        const CallTime time = time_of_call(range, open_.back().children);
        path.self.add(time.self);
        open_.end()[-2].children.add(time.whole);
        if (range.details != nullptr && range.details->sampled) [[unlikely]] {
            path.calls += range.details->sampled->calls;
            path.self_variance += range.details->sampled->self_variance;
            add_to(path.self.off_cpu_ns, range.details->sampled->off_cpu_ns);
        } else {
            ++path.calls;
        }
    }
    pop();
}

void PathTree::mark(const Span& mark) {
    if (mark.is_function_sample) {
        add_to(functions_[open_.back().path][mark.name], sampled_ns(mark));
    }
}

void PathTree::viewer_event(const Span& event) {
    if (is_profiler_marker(event.details->category, event.name)) {
        async_span(event, {});
    }
}

void PathTree::async_span(const Span& span, const ThreadInfo& began_on) {
    if (!began_on.has_totals) {
        add_figures(path_outside_stack(names_.id_of(span)),
                    {.calls = 1, .asynchronous_ns = span.end_ns - span.start_ns});
    }
}

// The paths are opened depth first, so that the limits hold for them as for calls.
void PathTree::call_totals(const CallTotals& totals, const ThreadInfo& /*thread*/) {
    // By one more than a path's index, as its children name it.
    std::vector<std::vector<std::uint32_t>> children(totals.paths.size() + 1);
    for (std::uint32_t place = 0; const PathTotals& path : totals.paths) {
        children[path.parent].push_back(++place);
    }
    // They may come while ranges of another thread are open.
    open_.emplace_back();
    for (std::vector<std::uint32_t> stack{0}; !stack.empty();) {
        if (std::vector<std::uint32_t>& rest = children[stack.back()]; !rest.empty()) {
            const PathTotals& path = totals.paths[stack.emplace_back(rest.back()) - 1];
            rest.pop_back();
            push(names_.id_of(path.name));
            add_figures(paths_[open_.back().path],
                        {.calls = static_cast<std::uint64_t>(path.calls),
                         .self = {path.self_ns, path.self_overhead_ns, path.off_cpu_ns},
                         .asynchronous_ns = path.is_asynchronous ? path.total_ns : 0});
        } else {
            stack.pop_back();
            stack.empty() ? open_.pop_back() : pop();
        }
    }
}

}  // namespace tare::detail
