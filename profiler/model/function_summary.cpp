#include "profiler/model/function_summary.hpp"

#include <stdexcept>

#include "profiler/model/function_stack.hpp"
#include "profiler/model/summarize.hpp"
#include "profiler/model/summary_rows.hpp"

namespace tare::detail {
namespace {

class FunctionSummarizer final : public TraceVisitor {
public:
    explicit FunctionSummarizer(const SummaryOptions& options) : rows_{options} {}

    [[nodiscard]] bool wants_inputs() const override { return false; }
    void begin(const Span& range) override { open_.push_back(rows_.name_of(range)); }
    void end(const Span& /*range*/) override { open_.pop_back(); }

    void mark(const Span& sample) override {
        if (!sample.is_function_sample) {
            return;
        }
        RowTally& row = rows_.row_for(open_.empty() ? rows_.name_of(outside_ranges) : open_.back(),
                                      rows_.id_of(innermost_function(sample.name)), nullptr);
        const std::int64_t length_ns = sampled_ns(sample);
        ++row.calls;
        add_to(row.self_ns, length_ns);
        add_to(row.measured.sum_ns, length_ns);
        RareTally& rare = row.edit_rare();
        rare.is_sampled = true;
        rare.self_variance += sample.value * sample.value;
        row.add_to_total({.length_ns = length_ns, .variance = sample.value * sample.value});
        ++sampling_.samples;
        sampling_.interval_ns +=
            (sample.value - sampling_.interval_ns) / static_cast<double>(sampling_.samples);
    }

    Summary finish(TraceFacts facts) && {
        facts.sampling = sampling_;
        Summary summary;
        copy_facts(facts, summary);
        summary.has_off_cpu = false;
        std::move(rows_).move_into(summary, facts, false);
        return summary;
    }

private:
    SummaryRows rows_;
    Sampling sampling_;
    std::vector<NameId> open_;
};

}  // namespace

Summary summarize_functions(const TraceSource& source, const SummaryOptions& options) {
    if (!source.facts().has_function_samples) {
        throw std::runtime_error{
            "the trace has no samples of native functions. Record it with: tare record --functions "
            "-- ./app"};
    }
    FunctionSummarizer summarizer{options};
    TraceFacts facts = source.visit(summarizer);
    return std::move(summarizer).finish(std::move(facts));
}

}  // namespace tare::detail
