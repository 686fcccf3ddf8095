#pragma once

#include <functional>

/// The host may close any descriptor in its table at any moment, and open a file of its own under
/// that number. So tare's files are opened only in a table that no thread of the host shares.
namespace tare::detail {

/// Gives the calling thread, and the threads that it starts, a table with none of the host's files.
/// Throws std::system_error.
void leave_hosts_descriptors();

/// Runs `job` where nothing can close the files that it opens, and passes on what it throws. The
/// job must close them again, and cannot use standard error.
void run_with_own_descriptors(const std::function<void()>& job);

/// The same, but descriptors 0 to 2 are as the host had them when the job began.
void run_with_standard_descriptors(const std::function<void()>& job);

}  // namespace tare::detail
