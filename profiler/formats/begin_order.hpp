#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tare::detail {

/// A range is whole only when it ends, but a Chrome trace lists it where it began. So each event
/// takes a place in this queue, and leaves once all before it are whole. A range that would hold up
/// too many gives up its place.
class BeginOrder {
public:
    static constexpr std::size_t most_waiting = 65'536;

    struct Place {
        bool is_whole = false;
        /// If this is empty, it is a range that has only a name and times.
        std::string text;
        std::string_view name;
        std::int64_t start_ns = 0;
        std::int64_t end_ns = 0;
        std::int64_t overhead_ns = 0;
    };

    /// Returns the number of a new place at the back. `write` gets each place that leaves.
    std::uint64_t add(auto write) {
        if (back_ - front_ == places_.size()) {
            make_room(write);
        }
        at(back_).is_whole = false;
        return back_++;
    }

    /// Null if it has been given up.
    Place* find(std::uint64_t number) { return number >= front_ ? &at(number) : nullptr; }

    void write_whole_ones(auto write) {
        for (; front_ != back_ && at(front_).is_whole; ++front_) {
            write(at(front_));
            if (!at(front_).text.empty()) {
                std::string{}.swap(at(front_).text);
            }
        }
    }

private:
    Place& at(std::uint64_t number) { return places_[number & (places_.size() - 1)]; }

    void make_room(auto write) {
        if (places_.size() == most_waiting) {
            ++front_;
            write_whole_ones(write);
            return;
        }
        std::vector<Place> larger(4 * places_.size());
        for (std::uint64_t number = front_; number != back_; ++number) {
            larger[number & (larger.size() - 1)] = std::move(at(number));
        }
        places_.swap(larger);
    }

    /// A ring, whose size is a power of four.
    std::vector<Place> places_ = std::vector<Place>(64);
    std::uint64_t front_ = 0;
    std::uint64_t back_ = 0;
};

}  // namespace tare::detail
