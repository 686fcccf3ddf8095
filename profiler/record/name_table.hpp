#pragma once

#include <mutex>

namespace tare::detail {

/// Held by intern().
extern constinit std::mutex name_table_mutex;

}  // namespace tare::detail
