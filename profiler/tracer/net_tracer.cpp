#include <unistd.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/rank.hpp>

#include "profiler/control/settings.hpp"
#include "profiler/record/session.hpp"
#include "profiler/tracer/net_tracer_state.hpp"

namespace tare {
namespace detail {
namespace {

/// Counts from 1 for each name as files spell it.
int next_tracer_number(const std::string& file_name) {
    static constinit std::mutex mutex;
    const std::lock_guard lock{mutex};
    return ++immortal<std::map<std::string, int>>()[file_name];
}

/// All of a dump's path but its suffix.
std::string path_start(std::string net_name, const NetTracerOptions& options) {
    std::string folder =
        options.folder ? options.folder->string() : read_text_setting("TARE_NET_FOLDER");
    folder = !folder.empty() ? expand_path(folder, getpid(), rank()) : read_text_setting("TMPDIR");
    std::ranges::replace_if(
        net_name, [](char letter) { return letter == '/' || letter == '\0'; }, '_');
    // Absolute, as the program may change its folder.
    return std::filesystem::absolute(folder.empty() ? P_tmpdir : folder) /
           fmt::format("{}_id_{}_iter_", net_name, next_tracer_number(net_name));
}

Setup net_setup(const Options& options) {
    if (options.mode != nullptr) {
        throw std::invalid_argument{
            "tare: a net tracer times launches on the host, and takes no mode."};
    }
    Setup setup = shipped_setup(with_environment(options), tsc_unavailable());
    setup.reads_usage = false;  // A dump has no place for it.
    return with_names<NetFields>(setup);
}

}  // namespace

NetTracerState::NetTracerState(std::string_view net_name, std::vector<NetOperator> operators,
                               const NetTracerOptions& options)
    : sampler_{options},
      setup_{net_setup(options.recording)},
      path_start_{path_start(std::string{net_name}, options)},
      process_{getpid()},
      dumps_{std::make_unique<DumpQueue>(
          NetDescription{std::move(operators), options.linearize,
                         static_cast<std::int64_t>(read_posix_clock(CLOCK_MONOTONIC)),
                         read_posix_clock(CLOCK_REALTIME)})} {}

NetTracerState::~NetTracerState() {
    if (is_forked_copy()) {
        [[maybe_unused]] const DumpQueue* const has_no_thread_here = dumps_.release();
    }
    discard_session(net_.channel(), epoch_);
}

bool NetTracerState::is_forked_copy() const { return getpid() != process_; }

std::shared_ptr<const RecordedBlocks> NetTracerState::take_events() {
    auto events = epoch_ != off ? stop_session(net_.channel(), epoch_) : nullptr;
    epoch_ = off;
    return events;
}

void NetTracerState::dump(std::string_view suffix) {
    // The files are the parent's.
    if (is_forked_copy()) {
        has_finished_ = true;
        return;
    }
    // While the disk is behind or failing, events stay in the recording, which has a limit.
    const bool has_room = has_finished_ || dumps_->bytes() < setup_.memory_limit;
    dumps_->add(fmt::format("{}{}.json", path_start_, suffix), has_room ? take_events() : nullptr);
}

Epoch NetTracerState::start_iteration(std::int64_t iteration) {
    const auto [traces, dumps] = sampler_.decide(iteration);
    if (dumps && !has_finished_) {
        dump(std::to_string(dump_attempts_++));
    }
    if (!traces || has_finished_) {
        return off;
    }
    return epoch_ != off ? epoch_ : epoch_ = start_session(net_.channel(), setup_);
}

void NetTracerState::finish() {
    has_finished_ = true;
    if (!is_forked_copy()) {
        dump("final_batch");
        dumps_->flush();
    }
}

NetTracerState* state_of(NetTracer& tracer) noexcept { return tracer.state_.get(); }

}  // namespace detail

NetTracer::NetTracer(std::string_view net_name, std::vector<NetOperator> operators,
                     const NetTracerOptions& options) {
    if (detail::is_traced(net_name, options)) {
        state_ = std::make_unique<detail::NetTracerState>(net_name, std::move(operators), options);
    }
}

NetTracer::~NetTracer() {
    try {
        finish();
    } catch (const std::exception& error) {
        detail::warn(error.what());
    }
}

bool NetTracer::decide(std::int64_t iteration) noexcept {
    if (state_ == nullptr) {
        next_to_decide_ = std::numeric_limits<std::int64_t>::max();
        return false;
    }
    detail::Epoch epoch = detail::off;
    try {
        epoch = state_->start_iteration(iteration);
    } catch (const std::exception& error) {
        detail::warn(error.what());
    }
    traced_.store(epoch, std::memory_order_release);
    next_to_decide_ = epoch != detail::off ? iteration + 1 : state_->sampler().next_due(iteration);
    return epoch != detail::off;
}

void NetTracer::finish() {
    traced_ = detail::off;
    if (state_ != nullptr) {
        state_->finish();
    }
}

}  // namespace tare
