#pragma once

namespace tare {

/// Sets this process's rank in its job. A negative value restores the launcher's rank.
void set_rank(int rank) noexcept;

/// The rank from set_rank(), or else from the launcher, or else 0.
int rank() noexcept;

}  // namespace tare
