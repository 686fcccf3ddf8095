#pragma once

#include "profiler/record/session.hpp"

namespace tare::detail {

/// Discards the session's oldest sealed block and counts what ended in it as dropped. Ranges that
/// are still open keep their names and starts. Returns false if it could not. Needs the session
/// lock.
bool discard_oldest_block(Session& session) noexcept;

}  // namespace tare::detail
