#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "scenarios/nets/operator.hpp"

namespace tare::nets {

using Indices = std::vector<std::size_t>;

/// For each operator, the earlier ones that it must follow: whoever last wrote a blob that it
/// reads or writes, and whoever has since read one that it writes. None is implied by the others.
std::vector<Indices> parents_of(std::span<const Operator> operators);

/// Operators that run one after another on one thread.
struct Task {
    Indices operators;
    Indices children{};
    std::size_t parent_count = 0;
};

/// Linear runs become tasks. An operator with several children stands alone, and one with several
/// parents starts a task.
std::vector<Task> tasks_of(std::span<const Operator> operators);

}  // namespace tare::nets
