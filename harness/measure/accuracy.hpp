#pragma once

#include <functional>
#include <memory>
#include <string>

#include "harness/measure/family.hpp"

namespace tare::harness {

using MakeSubject = std::function<std::unique_ptr<Subject>()>;

/// The minimum number of passes per row. Together they give a sampler two seconds.
inline constexpr std::size_t accuracy_passes = 10;

/// One pass: recordings of the workload, in turns with its baseline and with rounds of its true
/// times. A `quick` one is half as long, if the subject times every range.
Sample take_accuracy_pass(Subject& subject, Loop baseline, Workload& workload, bool quick = false);

/// A variant that is scored by such passes, and if they are `quick`, by half as many.
Variant accuracy_variant(std::string name, MakeSubject make, Loop baseline,
                         std::string_view unavailable = {}, bool quick = false);

}  // namespace tare::harness
