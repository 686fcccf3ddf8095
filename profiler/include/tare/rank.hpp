#pragma once

namespace tare {

/// This process's place among those of one job. It overrides the launcher's; a negative one gives
/// that back.
void set_rank(int rank) noexcept;

/// What set_rank() said, or else the launcher, or else 0.
int rank() noexcept;

}  // namespace tare
