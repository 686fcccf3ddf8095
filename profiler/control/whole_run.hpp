#pragma once

#include <tare/detail/cursor.hpp>
#include <tare/recording.hpp>

/// TARE_TRACE: a recording from the library's loading to the process's exit.
namespace tare::detail {

/// Starts the program's own recording. The one for TARE_TRACE gives way to it, and is saved.
Epoch start_for_program(const Options& options);

/// For tare's own commands, which must not write over the trace that TARE_TRACE names.
void cancel_whole_run() noexcept;

}  // namespace tare::detail
