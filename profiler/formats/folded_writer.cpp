#include <algorithm>
#include <ranges>

#include "profiler/formats/writers.hpp"
#include "profiler/model/function_stack.hpp"
#include "profiler/model/path_times.hpp"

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

struct PathAtDepth {
    std::uint32_t path;
    std::size_t depth;
};

/// All paths but the root, depth first, and siblings by name.
std::vector<PathAtDepth> paths_in_order(const PathTree& tree) {
    const std::vector<CallPath>& paths = tree.paths();
    std::vector<std::vector<std::uint32_t>> children(paths.size());
    for (std::uint32_t index = 1; index < paths.size(); ++index) {
        children[paths[index].parent].push_back(index);
    }
    std::vector<PathAtDepth> pending;
    const auto add_children_of = [&](std::uint32_t parent, std::size_t depth) {
        std::ranges::sort(children[parent], std::greater{},
                          [&](std::uint32_t path) { return tree.names()[paths[path].name]; });
        for (const std::uint32_t child : children[parent]) {
            pending.push_back({child, depth});
        }
    };
    std::vector<PathAtDepth> order;
    for (add_children_of(0, 0); !pending.empty();) {
        const auto [path, depth] = order.emplace_back(pending.back());
        pending.pop_back();
        add_children_of(path, depth + 1);
    }
    return order;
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

    /// Adds the native stacks under `ranges`. Returns their time.
    std::int64_t add_functions(const std::string& ranges, const NativeStacks& stacks) {
        std::int64_t added_ns = 0;
        for (const auto& [stack, time_ns] : stacks) {
            std::string line = ranges.empty() ? "" : ranges + ';';
            std::ranges::transform(stack, std::back_inserter(line), [](char letter) {
                return letter == frame_separator ? ';' : harmless(letter);
            });
            add(line, time_ns);
            add_to(added_ns, time_ns);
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
    PathTree tree;
    const TraceFacts facts = trace.visit(tree);
    const std::vector<std::int64_t> times = self_times(tree.paths(), facts.calibration);
    const std::vector<PathAtDepth> order = paths_in_order(tree);
    FoldedLines lines{sink};
    std::string stack;
    std::vector<std::size_t> lengths{0};
    for (auto next = order.begin(); next != order.end();) {
        const auto [path, depth] = *next++;
        lengths.resize(depth + 1);
        stack.resize(lengths.back());
        std::int64_t self_ns = times[path];
        if (!add_frame(stack, depth, tree.names()[tree.paths()[path].name])) {
            for (; next != order.end() && next->depth >= depth; ++next) {
                add_to(self_ns, times[next->path]);
            }
        } else if (const auto inside = tree.functions().find(path);
                   inside != tree.functions().end()) {
            self_ns -= lines.add_functions(stack, stacks_within_range(inside->second, self_ns));
        }
        lengths.push_back(stack.size());
        lines.add(stack, self_ns);
    }
    if (tree.functions().contains(0)) {
        lines.add_functions("", tree.functions().at(0));
    }
    lines.flush();
}

}  // namespace tare::detail
