#pragma once

#include <filesystem>

namespace tare::detail {

/// Saves the snapshot with that number, from 1 on, and returns its path. It may throw.
using SaveSnapshot = std::filesystem::path (*)(int number);

/// From now on, `signal` has another thread call `save`. Call it once; on failure it warns.
void snapshot_on_signal(int signal, SaveSnapshot save) noexcept;

/// Waits for the snapshots that were asked for. The signal does nothing after this.
void finish_snapshots() noexcept;

}  // namespace tare::detail
