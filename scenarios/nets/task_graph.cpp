#include "scenarios/nets/task_graph.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace tare::nets {
namespace {

struct BlobUse {
    std::optional<std::size_t> writer;
    Indices readers;  ///< Since that write.
};

using LatestFirst = std::set<std::size_t, std::greater<>>;

LatestFirst note_uses(std::map<std::string, BlobUse>& blobs, const NetOperator& op,
                      std::size_t index) {
    LatestFirst earlier;
    for (const std::string& name : op.inputs) {
        BlobUse& blob = blobs[name];
        earlier.insert(blob.writer.value_or(index));
        blob.readers.push_back(index);
    }
    for (const std::string& name : op.outputs) {
        BlobUse& blob = blobs[name];
        earlier.insert(blob.writer.value_or(index));
        earlier.insert(blob.readers.begin(), blob.readers.end());
        blob = {index, {}};
    }
    earlier.erase(index);
    return earlier;
}

bool may_follow(const Operator& parent, const Operator& child) {
    return !parent.is_async ||
           (child.supports_async_scheduling && child.device() == parent.device());
}

}  // namespace

std::vector<Indices> parents_of(std::span<const Operator> operators) {
    std::map<std::string, BlobUse> blobs;
    std::vector<Indices> parents(operators.size());
    std::vector<std::vector<bool>> ancestors(operators.size());
    for (std::size_t index = 0; index < operators.size(); ++index) {
        std::vector<bool>& reached = ancestors[index];
        reached.resize(index);
        for (const std::size_t earlier : note_uses(blobs, operators[index].description, index)) {
            if (!reached[earlier]) {
                parents[index].insert(parents[index].begin(), earlier);
                std::transform(ancestors[earlier].begin(), ancestors[earlier].end(),
                               reached.begin(), reached.begin(), std::logical_or{});
            }
        }
        for (const std::size_t parent : parents[index]) {
            reached[parent] = true;
        }
    }
    return parents;
}

std::vector<Task> tasks_of(std::span<const Operator> operators) {
    const std::vector<Indices> parents = parents_of(operators);
    Indices child_counts(operators.size());
    for (const Indices& each : parents) {
        for (const std::size_t parent : each) {
            ++child_counts[parent];
        }
    }
    std::vector<Task> tasks;
    Indices task_of(operators.size());
    for (std::size_t index = 0; index < operators.size(); ++index) {
        const Indices& own = parents[index];
        if (own.size() == 1 && child_counts[own[0]] == 1 && child_counts[index] <= 1 &&
            may_follow(operators[own[0]], operators[index])) {
            task_of[index] = task_of[own[0]];
            tasks[task_of[index]].operators.push_back(index);
            continue;
        }
        task_of[index] = tasks.size();
        for (const std::size_t parent : own) {
            tasks[task_of[parent]].children.push_back(tasks.size());
        }
        tasks.push_back({{index}, {}, own.size()});
    }
    return tasks;
}

}  // namespace tare::nets
