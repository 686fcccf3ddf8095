#pragma once

#include <string>
#include <vector>

#include "profiler/analysis/diff.hpp"
#include "profiler/render/fields.hpp"
#include "profiler/render/format.hpp"

namespace tare::cli {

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

}  // namespace tare::cli
