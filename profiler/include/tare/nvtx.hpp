#pragma once

// Link tare::nvtx for this header.

#include <tare/recording.hpp>

namespace tare {

/// For Options::mode: passes ranges, marks and asynchronous spans to whichever NVTX tool is
/// attached, and keeps none itself. Throws std::runtime_error if tare was built without NVTX.
Mode nvtx_mode();

}  // namespace tare
