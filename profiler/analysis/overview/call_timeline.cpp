#include "profiler/analysis/overview/call_timeline.hpp"

#include <limits>
#include <utility>

#include "profiler/model/plain_names.hpp"

namespace tare::detail {

void CallTimeline::append(std::size_t row, const Block& block) {
    grown_to(rows_, row).push_back(block);
    if (++blocks_ > most_blocks) {
        shrink_to(most_blocks * 3 / 4);
    }
}

void CallTimeline::add(std::size_t row, const CallTimeline& inner) {
    lacks_deeper_calls_ = lacks_deeper_calls_ || inner.lacks_deeper_calls_;
    for (const std::vector<Block>& blocks : inner.rows_) {
        for (const Block& block : blocks) {
            add(row, block);
        }
        ++row;
    }
}

void CallTimeline::shrink_to(std::size_t blocks) {
    constexpr std::int64_t finest_division = 2048;
    while (blocks_ > std::max(blocks, rows_.size()) &&
           step_ns_ < std::numeric_limits<std::int64_t>::max()) {
        add_to(step_ns_, std::max(step_ns_ / 2, length_ns_ / finest_division + 1));
        blocks_ = 0;
        for (std::vector<Block>& row : rows_) {
            for (const Block& block : std::exchange(row, {})) {
                if (row.empty() || !join(row.back(), block)) {
                    row.push_back(block);
                }
            }
            blocks_ += row.size();
        }
    }
}

}  // namespace tare::detail
