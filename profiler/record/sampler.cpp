#include "profiler/record/sampler.hpp"

#include <sys/prctl.h>

#include <algorithm>

#include <tare/detail/posix_clock.hpp>

#include "profiler/base/warn.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// A short run needs its samples soon. A long one gets enough at a rate that costs less.
double mean_interval_ns(double elapsed_ns, std::size_t threads) noexcept {
    constexpr double shortest_ns = 100e3;
    constexpr double longest_ns = 1e6;
    // So many put any row's share within a point, with 95% confidence.
    constexpr double enough_samples = 10'000;
    // Each thread costs a system call and a few cache misses, under the session lock.
    constexpr double per_thread_ns = 20e3;
    return std::max(std::clamp(elapsed_ns / enough_samples, shortest_ns, longest_ns),
                    per_thread_ns * static_cast<double>(threads));
}

/// A sample that is this late met no busy machine, but a stopped process or the like. Where a
/// thread is afterwards says little of where it was.
bool is_stalled(const SampledThreads& threads, Ticks now_ns) noexcept {
    constexpr Ticks latest_ns = 50'000'000;
    return now_ns > threads.due_ns + latest_ns;
}

/// The time that a sample at `now_ns` stands for: all since the one before, if the thread was there
/// when it was due. So the samples of many short threads add up to their lives.
std::int64_t length_of_sample(const SampledThreads& threads, const CallTree& tree,
                              Ticks now_ns) noexcept {
    return static_cast<std::int64_t>(
        now_ns - (tree.joined_ns > threads.due_ns ? tree.joined_ns : threads.last_sample_ns));
}

/// False for a thread that has had no event since a pause, and so is in no known range.
bool is_sampled(const Writer& writer) noexcept { return is_running(*writer.channel, writer.epoch); }

void sample_threads(Session& session, Ticks now_ns) noexcept {
    SampledThreads& threads = session.sampled;
    const bool stalled = is_stalled(threads, now_ns);
    for (const Writer* writer = session.writers; writer != nullptr;
         writer = writer->next_in_session) {
        if (!is_sampled(*writer)) {
            continue;
        }
        CallTree& tree = *writer->tree;
        SampledNode* const earlier = std::exchange(
            tree.last_sampled, static_cast<SampledNode*>(tree.current.load_acquire()));
        const OffCpuWatch::Wait wait =
            session.setup.reads_usage ? tree.off_cpu.look(now_ns) : OffCpuWatch::Wait{};
        if (const std::int64_t length_ns = length_of_sample(threads, tree, now_ns); stalled) {
            tree.add_unsampled(length_ns);
        } else {
            tree.charge(*tree.last_sampled, length_ns);
            tree.charge_off_cpu(
                wait.began_earlier && earlier != nullptr ? *earlier : *tree.last_sampled,
                wait.length_ns);
        }
    }
    if (const auto length = static_cast<double>(now_ns - threads.last_sample_ns); !stalled) {
        SampleTally& tally = threads.tally;
        tally = {tally.samples + 1, tally.total_ns + length, tally.squared_ns + length * length};
    }
    threads.last_sample_ns = threads.due_ns = now_ns;
}

}  // namespace

CallTreeSampler::CallTreeSampler(Channel& channel, Epoch epoch)
    : channel_{channel},
      epoch_{epoch},
      began_ns_{read_posix_clock(CLOCK_MONOTONIC)},
      random_{began_ns_} {
    thread_.start("tare sampler", [this] { return take_sample(); });
}

std::chrono::nanoseconds CallTreeSampler::take_sample() noexcept {
    if (!std::exchange(has_exact_timer_, true)) {
        // With slack, the kernel would wake it together with the host's own timers.
        prctl(PR_SET_TIMERSLACK, 1UL);
    }
    // At random, so that no period of the host's can keep step with it.
    const double spread = std::uniform_real_distribution{0.5, 1.5}(random_);
    const std::lock_guard lock{session_mutex};
    const Ticks now_ns = read_posix_clock(CLOCK_MONOTONIC);
    Session* const session = is_running(channel_, epoch_) ? channel_.session : nullptr;
    if (session != nullptr && channel_.epoch.load_relaxed() == off) {
        return std::chrono::seconds{1};  // It is woken when the pause ends.
    }
    const auto wait_ns = static_cast<Ticks>(
        spread * mean_interval_ns(static_cast<double>(now_ns - began_ns_),
                                  session != nullptr ? session->writer_count : 0));
    if (session != nullptr) {
        sample_threads(*session, now_ns);
        session->sampled.due_ns = now_ns + wait_ns;
    }
    return std::chrono::nanoseconds{wait_ns};
}

void CallTreeSampler::start_again(Ticks now_ns) noexcept {
    began_ns_ = now_ns;
    thread_.wake();
}

void resume_sampler(Session& session) noexcept {
    session.sampled.last_sample_ns = session.sampled.due_ns = read_posix_clock(CLOCK_MONOTONIC);
    if (session.sampler != nullptr) {
        session.sampler->start_again(session.sampled.due_ns);
    }
}

void settle_exiting_thread(const Session& session, const Writer& writer) noexcept {
    CallTree& tree = *writer.tree;
    // On a busy machine the sampler tends to get a core just as a thread gives it up by exiting.
    const SampledThreads& threads = session.sampled;
    if (const Ticks now_ns = read_posix_clock(CLOCK_MONOTONIC);
        now_ns > threads.due_ns && is_sampled(writer)) {
        const std::int64_t length_ns = length_of_sample(threads, tree, now_ns);
        if (tree.last_sampled != nullptr && !is_stalled(threads, now_ns)) {
            tree.charge(*tree.last_sampled, length_ns);
        } else {
            tree.add_unsampled(length_ns);
        }
    }
}

void settle_stalled_sampler(Session& session) noexcept {
    if (const Ticks now_ns = read_posix_clock(CLOCK_MONOTONIC);
        session.sampler != nullptr && is_stalled(session.sampled, now_ns)) {
        sample_threads(session, now_ns);
    }
}

void start_sampler(Channel& channel, Epoch epoch) {
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        SampledThreads& threads = channel.session->sampled;
        threads.last_sample_ns = threads.due_ns = read_posix_clock(CLOCK_MONOTONIC);
    }
    auto sampler = std::make_unique<CallTreeSampler>(channel, epoch);
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        channel.session->sampler.swap(sampler);
    }
}

void start_sampler_if_due(Channel& channel, Epoch epoch) noexcept {
    bool is_due = false;
    change_if_running(channel, epoch, [&](Session& session) {
        is_due = std::exchange(session.needs_sampler, false);
    });
    try {
        if (is_due) {
            start_sampler(channel, epoch);
        }
    } catch (const std::exception&) {
        warn_unless_redirected(
            "this process has counts but no times: no thread could be started to sample it.");
    }
}

}  // namespace tare::detail
