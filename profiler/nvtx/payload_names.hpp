#pragma once

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#define TARE_HAS_NVTX_PAYLOADS

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExtPayload.h>

#include <cstdint>
#include <span>

#include "profiler/decode/nvtx_message.hpp"

/// NVTX's payload calls have no message of their own. A schema says where in a payload it lies.
namespace tare::detail {

/// Returns the schema's id, or 0 if it cannot be kept.
std::uint64_t register_schema(NameId domain, const nvtxPayloadSchemaAttr_t* schema) noexcept;

/// The first message among the payloads, or else the first name of their schemas. Its text is
/// theirs.
Message message_in(NameId domain, std::span<const nvtxPayloadData_t> payloads) noexcept;

}  // namespace tare::detail

#endif
