#include "profiler/control/whole_run.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include <tare/detail/shipped.hpp>

#include "profiler/base/atomic_file.hpp"
#include "profiler/base/own_descriptors.hpp"
#include "profiler/base/polling_thread.hpp"
#include "profiler/control/parts.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/control/signal_snapshots.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/control/trace_path.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {

[[gnu::weak]] extern const bool ignores_tare_trace;  // NOLINT(readability-redundant-declaration)

namespace {

namespace fs = std::filesystem;

constinit std::atomic<TraceStream*> whole_run_stream{nullptr};

/// Created only if the environment asks for a trace or for snapshots.
struct WholeRun {
    /// Snapshots are named after this path too, so it has a default.
    TracePath path{"tare-%p.json"};
    /// True for a TARE_TRACE recording, false for a part of `tare record`.
    bool has_own_name = false;
};

Options with_all_settings(Options options) {
    if (options.mode == nullptr) {
        options.mode = mode_from_environment();
    }
    return with_environment(options);
}

/// Returns whether there was a recording for TARE_TRACE to finish.
bool finish() noexcept {
    TraceStream* const stream = whole_run_stream.exchange(nullptr);
    if (stream == nullptr) {
        return false;
    }
    const auto& run = immortal<WholeRun>();
    try {
        const fs::path path = stream->finish().path;
        const fs::path given = run.path.as_given();
        if (std::error_code absent; run.has_own_name && !path.empty() && path != given &&
                                    !equivalent(path, given, absent)) {
            warn_unless_redirected(
                fmt::format("{} is another process's trace, so this process wrote {}.",
                            given.filename().string(), path.string()));
        }
    } catch (const std::exception& error) {
        warn_unless_redirected(error.what());
    }
    return run.has_own_name;
}

/// The loaded object that holds `address`, or null in a statically linked program.
const link_map* object_of(const void* address) noexcept {
    Dl_info symbol{};
    void* object = nullptr;
    return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(object)
                                                                    : nullptr;
}

bool links_tare(const link_map* object) noexcept {
    if (object == nullptr) {
        return false;
    }
    const char* texts = nullptr;
    for (const auto* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader has made it an address.
            texts = reinterpret_cast<const char*>(entry->d_un.d_ptr);
        }
    }
    for (const auto* entry = object->l_ld; texts != nullptr && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_NEEDED &&
            std::string_view{texts + entry->d_un.d_val}.find("libtare") != std::string_view::npos) {
            return true;
        }
    }
    return object == object_of(reinterpret_cast<const void*>(&links_tare));
}

/// Whether `calloc` or `operator new` is defined by code that links tare. A process's first range
/// may then come while that allocator holds its lock, when no thread can be started.
bool may_allocator_hold_ranges() noexcept {
    void* (*const plain_new)(std::size_t) = &::operator new;
    return links_tare(object_of(reinterpret_cast<const void*>(&std::calloc))) ||
           links_tare(object_of(reinterpret_cast<const void*>(plain_new)));
}

void start_stream(StreamOptions options) {
    PollingThread::schedule_like_this_thread();
    if (may_allocator_hold_ranges()) {
        options.readiness = Readiness::file_and_threads;
    }
    const Setup setup = stream_setup(with_all_settings({}));
    whole_run_stream = &TraceStream::start(shipped_channel, &Shipped::State::cursor, setup,
                                           with_stream_settings(std::move(options), setup));
}

void start_for_tare_trace(WholeRun& run, const std::string& pattern) {
    const TracePath unnamed = std::exchange(run.path, TracePath{pattern});
    try {
        // Better to hear of a bad path now than after the run.
        format_of(run.path.as_given());
        run.path.claim();
        // Most programs that inherit the name record nothing, and then leave no file.
        const bool is_owner = run.path.is_owner();
        if (is_owner) {
            run_with_own_descriptors([&] { check_writable(run.path.as_given()); });
        }
        start_stream({.name = [] { return immortal<WholeRun>().path.request(); },
                      .name_has_rank = run.path.has_rank(),
                      .readiness = is_owner ? Readiness::file : Readiness::nothing,
                      .keeps_empty_file = is_owner});
        run.has_own_name = true;
    } catch (const std::exception& error) {
        run.path = unnamed;
        warn_unless_redirected(fmt::format("TARE_TRACE is ignored: {}", error.what()));
    }
}

Trace trace_so_far() {
    if (const TraceStream* const stream = whole_run_stream) {
        return stream->read();
    }
    // Do not wait for a device: it may be the cause of a hang.
    auto blocks = snapshot_session(shipped_channel, Shipped::live(), false);
    return blocks != nullptr ? make_trace(std::move(blocks))
                             : throw std::runtime_error{"nothing is recording"};
}

fs::path save_snapshot(int number) {
    const auto& run = immortal<WholeRun>();
    fs::path path = with_infix(run.path.for_snapshots(), fmt::format("snapshot-{}", number));
    if (whole_run_stream != nullptr) {
        run_with_own_descriptors([&] { trace_so_far().save(path); });
    } else {
        // A device's driver needs the host's descriptors.
        const Trace trace = trace_so_far();
        run_with_own_descriptors([&] { trace.save(path); });
    }
    return path;
}

// The library is initialised before the program and finalised after it, so ranges in static
// constructors and destructors are recorded too. In a static program, the priority sees to that.
[[gnu::constructor(102)]] void begin_whole_run() noexcept {
    if (&ignores_tare_trace != nullptr) {
        return;
    }
    const KeepErrno keep_errno;
    try {
        const std::string pattern = read_text_setting("TARE_TRACE");
        const std::string prefix = read_text_setting(parts_prefix_variable);
        const std::optional<int> signal = snapshot_signal();
        for (const char* const setting : {"TARE_PAUSED", "TARE_KEEP_SLOW"}) {
            if (pattern.empty() && prefix.empty() && !read_text_setting(setting).empty()) {
                warn(setting, " is ignored: it needs TARE_TRACE, or tare record.");
            }
        }
        if (pattern.empty() && prefix.empty() && !signal) {
            return;
        }
        auto& run = immortal<WholeRun>();
        if (!pattern.empty()) {
            start_for_tare_trace(run, pattern);
        }
        // Even if the trace failed to start: a signal with no handler would end the program.
        if (signal) {
            snapshot_on_signal(*signal, save_snapshot);
        }
        if (pattern.empty() && !prefix.empty()) {
            StreamOptions options = options_for_part(prefix);
            options.readiness = Readiness::file;
            start_stream(std::move(options));
        }
    } catch (const std::exception& error) {
        warn("the environment's settings are ignored: ", error.what());
    }
}

[[gnu::destructor(102)]] void end_whole_run() noexcept {
    finish_snapshots();
    finish();
}

}  // namespace

void finish_whole_run() noexcept { end_whole_run(); }

Epoch start_for_program(const Options& options) {
    if (finish()) {
        warn("the program started a recording of its own, so the one for TARE_TRACE ends here.");
    }
    return start_session(shipped_channel,
                         shipped_setup(with_all_settings(options), tsc_unavailable()));
}

}  // namespace tare::detail
