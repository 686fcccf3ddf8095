#include <map>

#include <fmt/format.h>

#include "scenarios/jit/kernels.hpp"
#include "scenarios/models/models.hpp"

namespace tare::scenarios {
namespace {

using jit::Tensor;
namespace kernels = jit::kernels;

constexpr std::size_t shards = 4;
constexpr std::size_t shard_rows = 256;
constexpr std::size_t batch_rows = 4;
constexpr std::size_t lookups = 8;
constexpr std::size_t width = 16;

/// For each row of `ids`, the sum of the table's rows that it lists.
Tensor pool_rows(const Tensor& table, const Tensor& ids) {
    Tensor sums = Tensor::full({batch_rows, width}, 0);
    for (std::size_t at = 0; at < batch_rows * lookups; ++at) {
        const auto row =
            table.values().subspan(static_cast<std::size_t>(ids.values()[at]) * width, width);
        const auto sum = sums.values().subspan(at / lookups * width, width);
        std::ranges::transform(row, sum, sum.begin(), std::plus{});
    }
    return sums;
}

class NetBuilder {
public:
    using Inputs = const std::vector<const Tensor*>&;

    void argument(const std::string& name, const Tensor& value) {
        workload_.arguments.emplace_back((*blobs_)[name] = value);
    }
    void weight(const std::string& name, const jit::Dims& sizes) {
        workload_.weights.push_back((*blobs_)[name] = Tensor::normal(sizes, random, 0.2F));
    }

    void add(const char* type, const std::vector<std::string>& inputs, const std::string& output,
             Tensor (*compute)(Inputs)) {
        std::vector<const Tensor*> found(inputs.size());
        std::ranges::transform(inputs, found.begin(),
                               [&](const std::string& name) { return &blobs_->at(name); });
        operators_.push_back(
            {{type, inputs, {output}}, [found, out = &(*blobs_)[output], compute](int /*stream*/) {
                 *out = compute(found);
                 return std::future<void>{};
             }});
    }

    void dense_layer(const std::string& input, const std::string& output, std::size_t from,
                     std::size_t to) {
        weight(output + "_w", {from, to});
        weight(output + "_b", {1, to});
        add("FC", {input, output + "_w", output + "_b"}, output,
            [](Inputs in) { return kernels::add(kernels::mm(*in[0], *in[1]), *in[2]); });
    }

    void relu(const std::string& blob) {
        add("Relu", {blob}, blob, [](Inputs in) {
            return kernels::clamp(*in[0], 0, std::numeric_limits<float>::infinity());
        });
    }

    Workload finish(const std::string& output) && {
        workload_.net = std::make_shared<nets::Executor>(std::move(operators_));
        workload_.net_output = {blobs_, &blobs_->at(output)};
        return std::move(workload_);
    }

    std::mt19937 random{1};

private:
    std::shared_ptr<std::map<std::string, Tensor>> blobs_ =
        std::make_shared<std::map<std::string, Tensor>>();
    std::vector<nets::Operator> operators_;
    Workload workload_;
};

}  // namespace

Workload make_async_net() {
    using Inputs = NetBuilder::Inputs;
    NetBuilder net;
    net.argument("dense", Tensor::normal({batch_rows, width}, net.random));
    std::vector<std::string> features;
    for (std::size_t shard = 0; shard < shards; ++shard) {
        const auto on_shard = [shard](const char* name) {
            return fmt::format("{}/shard:{}", name, shard);
        };
        const Tensor ids = Tensor::uninitialized({batch_rows, lookups});
        std::ranges::generate(ids.values(),
                              [&] { return static_cast<float>(net.random() % shard_rows); });
        net.argument(on_shard("ids"), ids);
        net.weight(on_shard("table"), {shard_rows, width});
        const std::string& pooled = features.emplace_back(on_shard("pooled"));
        net.add("SparseLengthsSum", {on_shard("table"), on_shard("ids")}, pooled,
                [](Inputs in) { return pool_rows(*in[0], *in[1]); });
        net.add("Tanh", {pooled}, pooled, [](Inputs in) { return kernels::tanh(*in[0]); });
    }
    net.dense_layer("dense", "bottom", width, width);
    net.relu(features.emplace_back("bottom"));
    net.add("Concat", features, "joined", [](Inputs in) {
        std::vector<Tensor> parts(in.size());
        std::ranges::transform(in, parts.begin(), [](const Tensor* part) { return *part; });
        return kernels::cat(parts, 1);
    });
    net.dense_layer("joined", "top", (shards + 1) * width, width);
    net.relu("top");
    net.dense_layer("top", "logit", width, 1);
    net.add("Sigmoid", {"logit"}, "prediction", [](Inputs in) { return kernels::sigmoid(*in[0]); });
    return std::move(net).finish("prediction");
}

}  // namespace tare::scenarios
