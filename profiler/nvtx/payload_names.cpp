#include "profiler/nvtx/payload_names.hpp"

#ifdef TARE_HAS_NVTX_PAYLOADS

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include <tare/detail/block_source.hpp>
#include <tare/detail/label.hpp>

namespace tare::detail {
namespace {

struct Schema {
    NameId name = 0;
    /// Only if its offset does not depend on the sizes of the entries before it.
    std::optional<nvtxPayloadSchemaEntry_t> message{};
};

struct Schemas {
    std::mutex mutex;
    std::map<std::pair<NameId, std::uint64_t>, Schema> by_domain_and_id;
    std::uint64_t next_id = NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START;
};

Schemas& schemas() {
    [[maybe_unused]] static const int is_held_over_forks = pthread_atfork(
        [] { immortal<Schemas>().mutex.lock(); }, [] { immortal<Schemas>().mutex.unlock(); },
        [] { immortal<Schemas>().mutex.unlock(); });
    return immortal<Schemas>();
}

Schema schema_from(const nvtxPayloadSchemaAttr_t& given) noexcept {
    Schema schema;
    if ((given.fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME) != 0 && given.name != nullptr) {
        schema.name = intern(given.name).id;
    }
    // The entries may also end with one of no type.
    const bool has_count = (given.fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES) != 0;
    const bool is_struct = given.type == NVTX_PAYLOAD_SCHEMA_TYPE_STATIC ||
                           given.type == NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC;
    for (std::size_t index = 0;
         is_struct && given.entries != nullptr && (!has_count || index < given.numEntries) &&
         given.entries[index].type != NVTX_PAYLOAD_ENTRY_TYPE_INVALID;
         ++index) {
        const nvtxPayloadSchemaEntry_t& entry = given.entries[index];
        if ((entry.flags & NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE) != 0 &&
            (index == 0 || entry.offset > 0)) {
            schema.message = entry;
        }
    }
    return schema;
}

/// Nothing for a form of text that is not read here, or one that lies outside the payload.
std::optional<Message> read_message(NameId domain, const nvtxPayloadSchemaEntry_t& entry,
                                    const nvtxPayloadData_t& data) noexcept {
    if (data.payload == nullptr || entry.offset >= data.size) {
        return std::nullopt;
    }
    const char* const start = static_cast<const char*>(data.payload) + entry.offset;
    const std::size_t room = data.size - entry.offset;
    const std::uint64_t form = entry.flags & ~std::uint64_t{NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE |
                                                            NVTX_PAYLOAD_ENTRY_FLAG_HIDE |
                                                            NVTX_PAYLOAD_ENTRY_FLAG_DEEP_COPY};
    const bool is_text = entry.type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING ||
                         entry.type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8;
    const std::size_t length = entry.arrayOrUnionDetail;
    if (is_text && length > 0 && (form == 0 || form == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE)) {
        return Message{domain, 0, {start, strnlen(start, std::min(room, length))}};
    }
    if (is_text && length == 0 && form == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED) {
        return Message{domain, 0, {start, strnlen(start, room)}};
    }
    const char* pointer = nullptr;
    if (room < sizeof(pointer)) {
        return std::nullopt;
    }
    std::memcpy(static_cast<void*>(&pointer), start, sizeof(pointer));
    if (entry.type == NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE && form == 0) {
        return Message{domain, static_cast<NameId>(reinterpret_cast<std::uintptr_t>(pointer))};
    }
    const bool is_pointer =
        (form & ~std::uint64_t{NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED}) ==
        NVTX_PAYLOAD_ENTRY_FLAG_POINTER;
    if (is_text && length == 0 && (form == 0 || is_pointer) && pointer != nullptr) {
        return Message{domain, 0, pointer};
    }
    return std::nullopt;
}

}  // namespace

std::uint64_t register_schema(NameId domain, const nvtxPayloadSchemaAttr_t* schema) noexcept {
    if (schema == nullptr) {
        return 0;
    }
    const Schema kept = schema_from(*schema);
    try {
        Schemas& all = schemas();
        const std::lock_guard lock{all.mutex};
        const bool has_id = (schema->fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID) != 0 &&
                            schema->schemaId != 0;
        const std::uint64_t id = has_id ? schema->schemaId : all.next_id++;
        all.by_domain_and_id[{domain, id}] = kept;
        return id;
    } catch (const std::exception&) {
        return 0;
    }
}

Message message_in(NameId domain, std::span<const nvtxPayloadData_t> payloads) noexcept {
    NameId schema_name = 0;
    Schemas& all = schemas();
    const std::lock_guard lock{all.mutex};
    for (const nvtxPayloadData_t& data : payloads) {
        const auto found = all.by_domain_and_id.find({domain, data.schemaId});
        if (found == all.by_domain_and_id.end()) {
            continue;
        }
        const auto& [name, entry] = found->second;
        if (const auto message = entry ? read_message(domain, *entry, data) : std::nullopt) {
            return *message;
        }
        schema_name = schema_name != 0 ? schema_name : name;
    }
    return {domain, schema_name, "(NVTX payload)"};
}

}  // namespace tare::detail

#endif
