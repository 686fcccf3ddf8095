#pragma once

#include <string>
#include <string_view>

#include <tare/net_tracer.hpp>

namespace tare::detail {

/// The digits after the last "shard:", or -1 if there are none or too many.
int shard_of(std::string_view blob);

/// The type, with ":<shard>" if all of its sharded blobs are on one.
std::string trace_name(const NetOperator& op);

/// "I: a; b; O: c; "
std::string blobs_text(const NetOperator& op);

}  // namespace tare::detail
