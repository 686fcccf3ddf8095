#pragma once

#include "profiler/decode/native/input_file.hpp"
#include "profiler/decode/native/stored_recording.hpp"

namespace tare::detail::native {

/// Reads the slots of a file whose program is running or was killed. Call it before reading the
/// length of the chunks: a block that is freed meanwhile is in a chunk by then. `version` is the
/// file's format version. Throws Damage.
StoredRecording read_slots(const InputFile& file, std::uint32_t version);

}  // namespace tare::detail::native
