#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tare::harness {

/// A value further than this many deviations from its level is an outlier.
inline constexpr double outlier_deviations = 3;

struct Segment {
    std::size_t begin;
    std::size_t end;
    double level;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// The standard deviation of `values` about their level, whatever steps, drift and outliers they
/// hold.
double noise_of(std::span<const double> values);

/// `values` with each bump and dip of up to three values levelled. Steps and slopes stay.
std::vector<double> lasting_part(std::span<const double> values);

/// Optimal partitioning under the biweight loss (Fearnhead and Rigaill), over a grid of levels. A
/// value costs its squared deviations, but no more than an outlier does, and each further segment
/// costs `penalty`. So outliers cannot pay for a segment unless several agree. A departure that
/// lasts is no outlier, and has no such limit.
std::vector<Segment> find_segments(std::span<const double> values, double noise, double penalty);

}  // namespace tare::harness
