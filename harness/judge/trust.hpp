#pragma once

#include <string>
#include <vector>

#include "harness/runs/run.hpp"

/// A run whose self-check failed has times that nothing may be concluded from. Its counts hold.
namespace tare::harness {

/// What a row with a known cost missed it by, as a sentence. Empty if it found it, or has none.
std::string failed_self_check(const std::string& name, const Counters& counters);

/// Empty if the processes can be trusted. `rows` are theirs, pooled: among many short processes,
/// one that was disturbed does not spoil the rest.
std::string why_distrusted(const std::vector<Results>& processes, const std::vector<Row>& rows);

/// Makes the context say so, or say nothing if `why` is empty.
void note_distrust(Context& context, const std::string& why);

}  // namespace tare::harness
