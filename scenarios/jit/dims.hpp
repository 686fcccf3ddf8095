#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <stdexcept>

namespace tare::jit {

/// A tensor's sizes or strides, held inline.
class Dims {
public:
    static constexpr std::size_t max_rank = 4;

    Dims() = default;
    Dims(std::initializer_list<std::size_t> values) : rank_{values.size()} {
        if (rank_ > max_rank) {
            throw std::invalid_argument{"a tensor has at most 4 dimensions"};
        }
        std::ranges::copy(values, values_.begin());
    }

    [[nodiscard]] std::size_t rank() const noexcept { return rank_; }
    [[nodiscard]] const std::size_t* begin() const noexcept { return values_.data(); }
    [[nodiscard]] const std::size_t* end() const noexcept { return values_.data() + rank_; }
    std::size_t& operator[](std::size_t dim) noexcept { return values_[dim]; }
    std::size_t operator[](std::size_t dim) const noexcept { return values_[dim]; }

    /// Of the dimensions from `first` on.
    [[nodiscard]] std::size_t product(std::size_t first = 0) const noexcept {
        return std::accumulate(begin() + first, end(), std::size_t{1}, std::multiplies{});
    }

    bool operator==(const Dims&) const = default;

private:
    std::array<std::size_t, max_rank> values_{};
    std::size_t rank_ = 0;
};

}  // namespace tare::jit
