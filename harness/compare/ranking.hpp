#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/compare/comparison.hpp"

namespace tare::harness {

struct RankedRow {
    Row row;
    /// From 1. A row shares the rank of a cheaper one that it is not told apart from.
    int rank = 0;
    bool is_tied = false;
    /// Against the reference. Absent for that one, and for a row that was not measured.
    std::optional<Change> change{};
};

/// One family's variants on one scenario, cheapest first.
struct Ranking {
    std::string family;
    std::string scenario;
    std::string reference;
    std::vector<RankedRow> rows;
};

/// Ranks each table of `run` that has the variant `against`. If that is empty, each table's
/// reference is its cheapest variant that records. Throws std::runtime_error if no table has it.
std::vector<Ranking> rank_variants(const Run& run, const std::string& against, double threshold);

/// The tables of the new side that `comparison` found added rows in.
std::vector<Ranking> rank_newcomers(const Sides& sides, const Comparison& comparison,
                                    double threshold);

}  // namespace tare::harness
