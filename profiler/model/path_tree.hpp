#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "profiler/model/elapsed.hpp"
#include "profiler/model/native_stacks.hpp"
#include "profiler/model/path_index.hpp"
#include "profiler/model/plain_names.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// The calls of one name under one stack of callers, on all threads.
struct CallPath {
    NameId name = 0;
    std::uint32_t parent = 0;  ///< An earlier path. The first is the root, which has no name.
    std::uint64_t calls = 0;
    Elapsed self{};
    /// The time in asynchronous spans, which have no self time. They are children of the root.
    std::int64_t asynchronous_ns = 0;
    double self_variance = 0;  ///< If it was sampled.
};

/// `times` has one for each path. Returns each with those of all the paths below it.
std::vector<std::int64_t> with_descendants(const std::vector<CallPath>& paths,
                                           std::vector<std::int64_t> times);

/// A call that may not deepen the stack still has a path with its own name, but its children go
/// beside it. So no limit on depth changes a name's calls or self time.
struct PathLimits {
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    /// Deeper than this, a name that is on the stack already does not deepen it.
    std::size_t recursion_depth = none;
    std::size_t depth = none;
    /// At this many paths, those with the least time are merged into one for each parent.
    std::size_t paths = none;
};

/// For a format that spells out every stack, or a person who reads one.
inline constexpr PathLimits readable_depths{.recursion_depth = 128, .depth = 1024};

/// Sums up a trace by call path, for flame graphs and profiles of stacks.
class PathTree final : public TraceVisitor {
public:
    /// The name of paths that have been merged.
    static constexpr std::string_view merged_name = "(smaller calls)";

    explicit PathTree(const PathLimits& limits = {});

    [[nodiscard]] bool wants_inputs() const override { return false; }
    void thread(const ThreadInfo& thread) override;
    void begin(const Span& range) override;
    void end(const Span& range) override;
    void mark(const Span& mark) override;
    void viewer_event(const Span& event) override;
    void async_span(const Span& span, const ThreadInfo& began_on) override;
    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override;

    [[nodiscard]] const std::vector<CallPath>& paths() const { return paths_; }
    [[nodiscard]] PlainNames& names() { return names_; }
    [[nodiscard]] const PlainNames& names() const { return names_; }
    /// The function samples directly inside each path that has any. The root has those outside all
    /// ranges.
    [[nodiscard]] const std::map<std::uint32_t, NativeStacks>& functions() const {
        return functions_;
    }
    /// Whether a limit has changed the tree.
    [[nodiscard]] bool is_flattened() const { return is_flattened_; }
    [[nodiscard]] bool has_merged_paths() const { return has_merged_paths_; }

    // Of the present thread.
    [[nodiscard]] std::size_t depth() const { return open_.size() - 1; }
    [[nodiscard]] NameId innermost_name() const { return open_.back().name; }

private:
    struct Open {
        NameId name = 0;
        std::uint32_t path = 0;
        std::uint32_t base = 0;  ///< The path that its children go under.
        std::uint32_t base_depth = 0;
        Elapsed children{};
    };

    void push(NameId name);
    void pop();
    std::uint32_t path_for(std::uint32_t parent, NameId name);
    [[gnu::noinline]] std::uint32_t add_path(std::uint32_t parent, NameId name);
    CallPath& path_outside_stack(NameId name);
    [[gnu::noinline]] void merge_smallest_paths();

    PathLimits limits_;
    PlainNames names_;
    std::vector<CallPath> paths_;
    PathIndex index_;
    std::map<std::uint32_t, NativeStacks> functions_;
    bool is_flattened_ = false;
    bool has_merged_paths_ = false;
    // Of the present thread.
    bool counts_ranges_ = true;
    std::vector<Open> open_;                  ///< The root comes first.
    std::vector<std::uint32_t> open_counts_;  ///< By name.
};

}  // namespace tare::detail
