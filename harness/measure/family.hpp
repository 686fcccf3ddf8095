#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/measure/sample.hpp"
#include "harness/runs/context.hpp"

/// The families, variants and scenarios that a benchmark program declares.
namespace tare::harness {

struct Scenario {
    std::string name;
    std::function<Workload()> make{};
    /// For a variant with a `pass`, in place of a workload: how much of it there is to do.
    std::size_t size = 0;
};

struct Variant {
    std::string name;
    std::function<std::unique_ptr<Subject>()> make{};
    /// Why this machine cannot run it; empty if it can.
    std::string_view unavailable{};
    /// Measures the counters that only this variant has, and adds them to those of a sample. It
    /// runs after each sample, and so meets the same machine.
    std::function<void(Counters&)> add_counters{};
    /// In place of `make`, for work that cannot be cut into turns. See take_pass().
    std::function<Sample(const Scenario& scenario, const Timed& timed)> pass{};
    std::size_t least_passes = 5;
    /// It is run sustained on every scenario, and not only on its family's.
    bool is_always_sustained = false;
    /// For a self-check: a known cost for a unit of work, which only sustained runs can find.
    double known_burst_ns = 0;
};

/// Variants that are compared with one another. They share one baseline.
struct Family {
    std::string name;
    std::vector<Scenario> scenarios;
    std::vector<Variant> variants;
    std::string unit = units::range;
    /// Set if the baseline is not the first variant.
    std::string baseline{};
    /// Why this machine can run none of it; empty if it can. Asked only if a row is selected.
    std::string_view (*unavailable)() = nullptr;
    /// The scenario, if any, on which every variant that is a profiler is also run sustained.
    std::string sustained_scenario{};
};

/// A variant that runs `loop` with no recording.
inline Variant plain_variant(std::string name, Loop loop) {
    return {std::move(name), [loop] { return std::make_unique<Subject>(loop); }};
}

/// One variant of a family on one of its scenarios.
struct RowSpec {
    const Family* family;
    const Variant* variant;
    const Scenario* scenario;

    /// Empty if it can run here.
    [[nodiscard]] std::string_view unavailable() const {
        return family->unavailable != nullptr && variant->unavailable.empty()
                   ? family->unavailable()
                   : variant->unavailable;
    }
    [[nodiscard]] bool has_trial() const { return !variant->pass; }
    [[nodiscard]] std::string name() const {
        return family->name + '/' + variant->name + '/' + scenario->name;
    }
};

/// Owns the subject of a row's trial. The workload is its table's.
class RowTrial {
public:
    RowTrial(const RowSpec& row, Workload& workload)
        : subject_{row.variant->make()},
          trial_{*subject_, row.family->variants.front().make()->loop(), workload,
                 units_in(*row.family, workload)} {
        subject_->set_workload_factory(row.scenario->make);
    }

    [[nodiscard]] const Trial& trial() const { return trial_; }

private:
    static double units_in(const Family& family, Workload& workload) {
        if (workload.own_iteration) {
            return workload.own_ranges;
        }
        return family.unit == units::call ? 1
                                          : static_cast<double>(scenarios::count_ranges(workload));
    }

    std::unique_ptr<Subject> subject_;
    Trial trial_;
};

}  // namespace tare::harness
