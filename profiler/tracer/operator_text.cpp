#include "profiler/tracer/operator_text.hpp"

#include <charconv>
#include <set>

#include <fmt/format.h>

namespace tare::detail {

int shard_of(std::string_view blob) {
    constexpr std::string_view mark = "shard:";
    const std::size_t at = blob.rfind(mark);
    int shard = -1;
    if (at != std::string_view::npos && !blob.substr(at + mark.size()).starts_with('-')) {
        std::from_chars(blob.data() + at + mark.size(), blob.data() + blob.size(), shard);
    }
    return shard;
}

std::string trace_name(const NetOperator& op) {
    std::set<int> shards;
    for (const auto* blobs : {&op.inputs, &op.outputs}) {
        for (const std::string& blob : *blobs) {
            shards.insert(shard_of(blob));
        }
    }
    shards.erase(-1);
    return shards.size() == 1 ? fmt::format("{}:{}", op.type, *shards.begin()) : op.type;
}

std::string blobs_text(const NetOperator& op) {
    std::string text;
    for (const auto& [heading, blobs] : {std::pair{"I: ", &op.inputs}, {"O: ", &op.outputs}}) {
        text += heading;
        for (const std::string& blob : *blobs) {
            text.append(blob).append("; ");
        }
    }
    return text;
}

}  // namespace tare::detail
