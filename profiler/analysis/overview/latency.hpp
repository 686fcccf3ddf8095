#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "profiler/analysis/overview/time_axis.hpp"
#include "profiler/model/plain_names.hpp"

namespace tare::detail {

/// Counts lengths in bins: one for each nanosecond up to 16, and then eight for each doubling.
struct Histogram {
    std::vector<std::uint64_t> bins;
    std::uint64_t calls = 0;
    std::int64_t min_ns = std::numeric_limits<std::int64_t>::max();
    std::int64_t max_ns = 0;

    /// The least length of that bin.
    static std::uint64_t start_of(std::size_t bin) {
        return bin < 16 ? bin : (bin % 8 + 8) << (bin / 8 - 1);
    }

    /// `length_ns` is not negative.
    void add(std::int64_t length_ns) {
        const auto length = static_cast<std::uint64_t>(length_ns);
        const auto shift = static_cast<std::size_t>(std::bit_width(length >> 4U));
        ++grown_to(bins, 8 * shift + (length >> shift));
        ++calls;
        min_ns = std::min(min_ns, length_ns);
        max_ns = std::max(max_ns, length_ns);
    }

    void add(const Histogram& more) {
        for (std::size_t bin = 0; bin < more.bins.size(); ++bin) {
            grown_to(bins, bin) += more.bins[bin];
        }
        calls += more.calls;
        min_ns = std::min(min_ns, more.min_ns);
        max_ns = std::max(max_ns, more.max_ns);
    }

    /// The nearest-rank percentile, as the middle of its bin: within 6.25%. It needs a call.
    [[nodiscard]] std::int64_t percentile(std::uint64_t percent) const {
        const std::uint64_t rank = (calls * percent + 99) / 100;
        if (rank == calls) {
            return max_ns;
        }
        std::size_t bin = 0;
        for (std::uint64_t seen = bins[0]; seen < rank; seen += bins[bin]) {
            ++bin;
        }
        return std::clamp(static_cast<std::int64_t>((start_of(bin) + start_of(bin + 1)) / 2),
                          min_ns, max_ns);
    }
};

/// The lengths of one name's calls, by when they began.
class Latency {
public:
    explicit Latency(const TimeAxis& axis) : axis_{axis}, columns_(axis.columns()) {}

    void add(std::int64_t start_ns, std::int64_t length_ns) {
        if (start_ns < column_start_ns_ || start_ns >= column_end_ns_) [[unlikely]] {
            column_ = axis_.column_at(start_ns);
            column_start_ns_ = axis_.start_of(column_);
            column_end_ns_ = axis_.end_of(column_);
        }
        columns_[column_].add(std::max<std::int64_t>(0, length_ns));
    }

    [[nodiscard]] const TimeAxis& axis() const { return axis_; }
    [[nodiscard]] const std::vector<Histogram>& columns() const { return columns_; }
    [[nodiscard]] Histogram whole() const {
        Histogram sum;
        for (const Histogram& column : columns_) {
            sum.add(column);
        }
        return sum;
    }

private:
    TimeAxis axis_;
    std::vector<Histogram> columns_;
    // The latest column, which spares most calls a division.
    std::size_t column_ = 0;
    std::int64_t column_start_ns_ = 0;
    std::int64_t column_end_ns_ = 0;
};

}  // namespace tare::detail
