#include "harness/benchmarks/table_reporter.hpp"

#include <ostream>
#include <utility>

#include "harness/benchmarks/library_shim.hpp"
#include "harness/report/run_report.hpp"
#include "harness/report/text.hpp"

namespace tare::harness {

TableReporter::TableReporter(harness::Context context, bool colour, BenchmarkReporter* delegate)
    : context_{std::move(context)}, colour_{colour}, delegate_{delegate} {}

bool TableReporter::ReportContext(const Context& context) {
    return delegate_ == nullptr || delegate_->ReportContext(context);
}

void TableReporter::ReportRuns(const std::vector<Run>& runs) {
    for (const Run& run : runs) {
        entries_.push_back({.name = run.run_name.function_name,
                            .position = run.family_index,
                            .aggregate = run.aggregate_name,
                            .error = error_of(run),
                            .real_time_ns = run.GetAdjustedRealTime() * 1e9 /
                                            benchmark::GetTimeUnitMultiplier(run.time_unit),
                            .counters = {run.counters.begin(), run.counters.end()}});
    }
    if (delegate_ != nullptr) {
        delegate_->ReportRuns(runs);
    }
}

void TableReporter::Finalize() {
    const harness::Run run = make_run(context_, entries_);
    const Judgement judgement = judge(run);
    if (delegate_ == nullptr) {
        GetOutputStream() << render_text(make_report(run, judgement), colour_);
        return;
    }
    delegate_->Finalize();
    for (const std::string& warning : judgement.warnings) {
        GetErrorStream() << "Warning: " << printable(warning) << '\n';
    }
}

}  // namespace tare::harness
