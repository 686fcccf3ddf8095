#pragma once

#include <tare/detail/cursor.hpp>
#include <tare/recording.hpp>

/// TARE_TRACE: a recording from the library's loading to the process's exit.
namespace tare::detail {

/// Starts the program's own recording. The one for TARE_TRACE gives way to it, and is finished.
Epoch start_for_program(const Options& options);

/// Finishes the recording now, for a process that is about to end with no exit handlers.
void finish_whole_run() noexcept;

/// tare's own commands define this, since they must not write over the trace that TARE_TRACE names.
/// A call from main() would come too late.
extern const bool ignores_tare_trace;

}  // namespace tare::detail
