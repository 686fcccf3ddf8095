#pragma once

#include "profiler/decode/native/input_file.hpp"
#include "profiler/decode/native/stored_recording.hpp"

namespace tare::detail::native {

/// What a file holds beyond its chunks, while its program runs or once that was killed. Call it
/// before reading the length of the chunks: a block that is freed meanwhile is among those by then.
/// `version` is that of the file. Throws Damage.
StoredRecording read_slots(const InputFile& file, std::uint32_t version);

}  // namespace tare::detail::native
