#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "profiler/analysis/chance.hpp"
#include "profiler/render/fields.hpp"
#include "profiler/render/format.hpp"

namespace tare::cli {

struct DiffSide {
    detail::MeanSummary mean;
    /// Of all its runs.
    std::vector<std::string> warnings;
};

/// What changed between two sides, which were summarised with `options` and must outlive this.
class DiffReport {
public:
    DiffReport(const DiffSide& before, const DiffSide& after, const SummaryOptions& options,
               std::size_t limit);

    [[nodiscard]] Report for_people() const;
    [[nodiscard]] Table records() const;
    [[nodiscard]] Facts facts() const;
    [[nodiscard]] std::vector<std::string> warnings() const;
    /// Those of the tables' rows.
    [[nodiscard]] std::vector<const detail::RowPair*> first_pairs() const;

private:
    [[nodiscard]] Fields<detail::RowPair> fields() const;
    [[nodiscard]] std::string verdict() const;
    [[nodiscard]] std::string changes_beyond_chance() const;
    [[nodiscard]] std::string note_on_chance() const;

    std::array<const DiffSide*, 2> sides_;
    const Summary& before_;
    const Summary& after_;
    SummaryOptions options_;
    std::size_t limit_;
    std::vector<detail::RowPair> pairs_;
    /// Set if a side has several runs.
    std::optional<detail::Chance> chance_;
};

}  // namespace tare::cli
