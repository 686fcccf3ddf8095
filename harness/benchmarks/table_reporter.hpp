#pragma once

#include <vector>

#include <benchmark/benchmark.h>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// Collects the rows and prints the tables at the end: rows may come in any order, and each is
/// judged against its table's control.
class TableReporter final : public benchmark::BenchmarkReporter {
public:
    /// With a `delegate`, that prints in place of the tables, and warnings go to standard error.
    TableReporter(harness::Context context, bool colour, BenchmarkReporter* delegate);

    bool ReportContext(const Context& context) override;
    void ReportRuns(const std::vector<Run>& runs) override;
    void Finalize() override;

private:
    harness::Context context_;
    bool colour_;
    BenchmarkReporter* delegate_;
    std::vector<Entry> entries_;
};

}  // namespace tare::harness
