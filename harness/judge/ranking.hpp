#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/judge/comparison.hpp"
#include "harness/judge/judgement.hpp"

namespace tare::harness {

/// It points into its run.
struct RankedRow {
    MarkedRow marked;
    std::string reference;
    Verdict verdict = Verdict::not_comparable;
    /// From 1; 0 if it has none. A row shares the rank of the cheapest one that it ties with.
    int rank = 0;
    bool is_tied = false;
    Estimate floor_ratio{no_figure, no_figure, no_figure};
    /// What it costs beyond the reference. The interval is as wide as both rows' together.
    std::optional<Estimate> difference_ns{};
    /// The same as a share of the reference's overhead.
    std::optional<Change> change{};
    /// The reference costs less than half the floor, so `change` is a share of that instead.
    bool is_against_nothing = false;
    std::string note{};

    [[nodiscard]] bool is_reference() const { return marked.row->variant == reference; }
};

/// One family's variants on one scenario, cheapest first.
struct Ranking {
    std::string family;
    std::string scenario;
    std::string reference;
    std::vector<RankedRow> rows;
};

/// Ranks each table that has the variant `against`. If that is empty, or is a clock that cannot
/// time short ranges, each table's reference is its cheapest contender. Throws std::runtime_error
/// if no table has it.
std::vector<Ranking> rank_variants(const Judgement& judgement, const std::string& against,
                                   double threshold);

/// Whether `comparison` found a row of ours that only the new side has.
bool has_newcomers(const Comparison& comparison);

/// The tables of the new side that hold such rows.
std::vector<Ranking> rank_newcomers(const Judgement& next, const Comparison& comparison,
                                    double threshold);

}  // namespace tare::harness
