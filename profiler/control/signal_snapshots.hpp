#pragma once

#include <filesystem>

namespace tare::detail {

/// From now on, `signal` saves a snapshot of whichever recording is running. If `path` gives t.json
/// at the time, they are t.snapshot-1.json and so on. Call it once; on failure it warns.
void snapshot_on_signal(int signal, std::filesystem::path (*path)()) noexcept;

/// Waits for the snapshots that were asked for. The signal does nothing after this.
void finish_snapshots() noexcept;

}  // namespace tare::detail
