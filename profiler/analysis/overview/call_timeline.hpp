#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// One call and the calls inside it, in a row for each depth. While they are few it has each of
/// them. Past that, neighbours that are too short to see are joined. Times are as the clock read
/// them.
class CallTimeline {
public:
    static constexpr std::size_t most_rows = 24;
    static constexpr std::size_t most_blocks = 2000;

    /// A call, or several that follow each other.
    struct Block {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t in_calls_ns;
        std::int64_t longest_ns;
        std::uint64_t calls;
        NameId name;  ///< Of the longest.
        bool has_several_names;
    };

    explicit CallTimeline(std::int64_t length_ns) : length_ns_{length_ns} {}

    /// The calls of a row come in order. The call itself is in row 0.
    void add(std::size_t row, NameId name, const Span& call) {
        const std::int64_t length_ns = call.end_ns - call.start_ns;
        add(row, {call.start_ns, call.end_ns, length_ns, length_ns, 1, name, false});
    }
    /// Takes in the timeline of a call that lies in that row.
    void add(std::size_t row, const CallTimeline& inner);
    /// Joins blocks until at most that many are left, or one in each row.
    void shrink_to(std::size_t blocks);

    [[nodiscard]] const std::vector<std::vector<Block>>& rows() const { return rows_; }
    [[nodiscard]] std::size_t blocks() const { return blocks_; }
    [[nodiscard]] bool lacks_deeper_calls() const { return lacks_deeper_calls_; }

private:
    void add(std::size_t row, const Block& block) {
        if (row >= most_rows) {
            lacks_deeper_calls_ = true;
        } else if (row >= rows_.size() || rows_[row].empty() || !join(rows_[row].back(), block)) {
            append(row, block);
        }
    }

    /// Returns false if together they would be too long.
    bool join(Block& earlier, const Block& later) const {
        if (later.end_ns - earlier.start_ns >= step_ns_) {
            return false;
        }
        earlier.end_ns = std::max(earlier.end_ns, later.end_ns);
        add_to(earlier.in_calls_ns, later.in_calls_ns);
        earlier.calls += later.calls;
        earlier.has_several_names =
            earlier.has_several_names || later.has_several_names || earlier.name != later.name;
        if (later.longest_ns > earlier.longest_ns) {
            earlier.longest_ns = later.longest_ns;
            earlier.name = later.name;
        }
        return true;
    }

    void append(std::size_t row, const Block& block);

    std::int64_t length_ns_;
    std::int64_t step_ns_ = 0;  ///< A block of several calls is shorter than this.
    std::vector<std::vector<Block>> rows_;
    std::size_t blocks_ = 0;
    bool lacks_deeper_calls_ = false;
};

}  // namespace tare::detail
