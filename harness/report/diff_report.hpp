#pragma once

#include <string>
#include <vector>

#include "harness/report/fields.hpp"
#include "harness/report/records.hpp"
#include "profiler/analysis/diff.hpp"

namespace tare::harness {

/// What changed between two summaries, which were made with `options` and must outlive this.
class DiffReport {
public:
    DiffReport(const Summary& before, const Summary& after, const SummaryOptions& options,
               std::size_t limit);

    [[nodiscard]] Report for_people() const;
    [[nodiscard]] Table records() const;
    [[nodiscard]] Facts facts() const;
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    [[nodiscard]] Fields<detail::RowPair> fields() const;
    [[nodiscard]] std::vector<const detail::RowPair*> first_pairs() const;
    [[nodiscard]] std::string verdict() const;

    const Summary& before_;
    const Summary& after_;
    SummaryOptions options_;
    std::size_t limit_;
    std::vector<detail::RowPair> pairs_;
};

}  // namespace tare::harness
