#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "profiler/tracer/dump_queue.hpp"
#include "profiler/tracer/net_channel.hpp"
#include "profiler/tracer/sampler.hpp"

namespace tare::detail {

/// The tracer of a net that is traced. Each stretch between two dumps is one recording.
class NetTracerState {
public:
    NetTracerState(std::string_view net_name, std::vector<NetOperator> operators,
                   const NetTracerOptions& options);
    NetTracerState(const NetTracerState&) = delete;
    NetTracerState& operator=(const NetTracerState&) = delete;
    ~NetTracerState();

    /// Returns the recording that the iteration's events go to, or `off`.
    Epoch start_iteration(std::int64_t iteration);
    void finish();

    /// Ends the recording. Null if there is none.
    std::shared_ptr<const RecordedBlocks> take_events();

    [[nodiscard]] Sampler& sampler() noexcept { return sampler_; }
    [[nodiscard]] const NetChannel& net() const noexcept { return net_; }
    [[nodiscard]] const NetDescription& description() const { return dumps_->net(); }

private:
    void dump(std::string_view suffix);
    [[nodiscard]] bool is_forked_copy() const;

    NetChannel net_;
    Sampler sampler_;
    Setup setup_;
    std::string path_start_;
    pid_t process_;
    std::unique_ptr<DumpQueue> dumps_;
    Epoch epoch_ = off;
    std::uint64_t dump_attempts_ = 0;
    bool has_finished_ = false;
};

}  // namespace tare::detail
