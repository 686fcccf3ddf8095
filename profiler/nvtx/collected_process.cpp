// The collector's life in a process: loading, forking, naming threads, and saving at the exit.

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include <tare/trace.hpp>

#include "profiler/control/settings.hpp"
#include "profiler/nvtx/collector.hpp"
#include "profiler/nvtx/parts.hpp"
#include "profiler/record/keep_errno.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

struct Process {
    std::mutex mutex;
    Epoch epoch = off;
    std::string prefix;
    std::string claimed;  ///< Empty in a forked child, until it makes a call of its own.
    std::map<std::uint32_t, std::uint32_t> thread_numbers;  ///< By each of the system's ids for it.
    std::map<std::uint32_t, std::string> early_names;       ///< Of threads with no call yet.
    std::map<std::uint32_t, std::string> thread_names;

    /// Never a file that exists: process ids come round again.
    void claim() {
        for (int attempt = 1; claimed.empty() && epoch != off; ++attempt) {
            std::string path = fmt::format("{}{}-{}.json", prefix, getpid(), attempt);
            const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            if (file >= 0 ? close(file) == 0 : errno != EEXIST) {
                claimed = std::move(path);  // If it cannot be written, saving will say why.
            }
        }
    }
};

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
    empty_session(collector_channel(), collector_cursor());
    forget_own_nvtx_ranges();
    process.claimed.clear();
    process.mutex.unlock();
}

void start_collecting(Process& process) {
    if (!process.prefix.empty()) {
        return;  // Each shared object initialises NVTX for itself.
    }
    const std::string prefix = read_text_setting(parts_prefix_variable);
    process.prefix = std::filesystem::absolute(prefix.empty() ? "tare-nvtx-" : prefix);
    process.epoch = start_session(collector_channel(), collector_setup());
    process.claim();
    pthread_atfork([] { immortal<Process>().mutex.lock(); },
                   [] { immortal<Process>().mutex.unlock(); }, restart_in_child);
}

[[gnu::destructor]] void save() noexcept {
    std::optional<Trace> trace;
    std::string path;
    change_process([&](Process& process) {
        path = process.claimed;
        if (auto events = stop_session(collector_channel(), std::exchange(process.epoch, off))) {
            trace = make_trace(collected_trace(std::move(events), process.thread_names,
                                               program_invocation_short_name));
        }
    });
    try {
        if (trace && !path.empty()) {
            trace->save(path);
            if (trace->dropped_ranges() > 0) {
                warn(fmt::format(
                    "process {} dropped {} ranges. TARE_MEMORY_LIMIT sets how many are kept.",
                    getpid(), trace->dropped_ranges()));
            }
        }
    } catch (const std::exception& error) {
        warn(error.what());
    }
}

}  // namespace

void note_nvtx_thread() noexcept {
    change_process([](Process& process) {
        process.claim();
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
