// The collector's life in a process: loading, forking, naming threads, and finishing at the exit.

#include <pthread.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "profiler/base/keep_errno.hpp"
#include "profiler/base/polling_thread.hpp"
#include "profiler/control/parts.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/nvtx/collector.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

struct Process {
    std::mutex mutex;
    bool has_started = false;
    std::atomic<TraceStream*> stream{nullptr};
    std::map<std::uint32_t, std::uint32_t> thread_numbers;  ///< By each of the system's ids for it.
    std::map<std::uint32_t, std::string> early_names;       ///< Of threads with no call yet.
    std::map<std::uint32_t, std::string> thread_names;
};

/// The name that the program gave it through NVTX, if any.
std::string name_of_thread(std::uint32_t number) {
    auto& process = immortal<Process>();
    const std::lock_guard lock{process.mutex};
    const auto given = process.thread_names.find(number);
    return given != process.thread_names.end() ? given->second : "";
}

/// Programs name a thread by either.
std::array<std::uint32_t, 2> own_system_ids() noexcept {
    return {static_cast<std::uint32_t>(gettid()), static_cast<std::uint32_t>(pthread_self())};
}

template <class Change>
void change_process(Change change) noexcept {
    const KeepErrno keep_errno;
    try {
        auto& process = immortal<Process>();
        const std::lock_guard lock{process.mutex};
        change(process);
    } catch (const std::exception& error) {
        warn(fmt::format("the NVTX collector failed: {}", error.what()));
    }
}

void restart_in_child() noexcept {
    auto& process = immortal<Process>();
    forget_own_nvtx_ranges();
    process.mutex.unlock();
}

void start_collecting(Process& process) {
    if (std::exchange(process.has_started, true)) {
        return;  // Each shared object initialises NVTX for itself.
    }
    const std::string prefix = read_text_setting(parts_prefix_variable);
    StreamOptions options = options_for_part(prefix.empty() ? "tare-nvtx-" : prefix);
    options.name_encoding = native::NameEncoding::nvtx_message;
    options.name_of_thread = name_of_thread;
    PollingThread::schedule_like_this_thread();
    const Setup setup = collector_setup();
    process.stream = &TraceStream::start(collector_channel(), collector_cursor, setup,
                                         with_stream_settings(std::move(options), setup));
    pthread_atfork([] { immortal<Process>().mutex.lock(); },
                   [] { immortal<Process>().mutex.unlock(); }, restart_in_child);
}

[[gnu::destructor]] void finish_collecting() noexcept {
    try {
        if (TraceStream* const stream = immortal<Process>().stream) {
            stream->finish();
        }
    } catch (const std::exception& error) {
        warn_unless_redirected(error.what());
    }
}

}  // namespace

void note_nvtx_thread() noexcept {
    change_process([](Process& process) {
        for (const std::uint32_t id : own_system_ids()) {
            process.thread_numbers[id] = this_thread_number();
            if (const auto early = process.early_names.extract(id)) {
                process.thread_names[this_thread_number()] = early.mapped();
            }
        }
    });
}

void forget_nvtx_thread() noexcept {
    change_process([](Process& process) {
        for (const std::uint32_t id : own_system_ids()) {
            process.thread_numbers.erase(id);
        }
    });
}

void name_nvtx_thread(std::uint32_t system_id, std::string_view name) noexcept {
    change_process([&](Process& process) {
        const auto known = process.thread_numbers.find(system_id);
        (known != process.thread_numbers.end() ? process.thread_names[known->second]
                                               : process.early_names[system_id]) = name;
    });
}

}  // namespace tare::detail

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t id)) {
    tare::detail::change_process(tare::detail::start_collecting);
    return tare::detail::fill_nvtx_tables(get_export_table) ? 1 : 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name, after the one above.
extern "C" int InitializeInjectionNvtxExtension(void* module_info) {
    tare::detail::fill_nvtx_extension(module_info);
    return 1;
}
