#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tare/ranges.hpp>
#include <tare/recording.hpp>

/// Kernel calls are ranges of the running recording. If they nest, only the outermost counts.
namespace tare {

/// Where a thread's kernels run.
struct KernelContext {
    std::optional<int> cuda_device{};  ///< If absent, the CPU.
    std::optional<int> rank{};         ///< If absent, the process's.
};

/// Holds for this thread until the next call, and does nothing inside a kernel.
void set_kernel_context(const KernelContext& context) noexcept;
/// The same, with the name that start_kernel() takes when given none.
void set_kernel_context(const Name& name, const KernelContext& context = {}) noexcept;

/// Tags the calls that end from now on, on every thread. The text is copied.
void set_kernel_tag(std::string_view tag) noexcept;

namespace detail {
/// Returns the depth that it found.
std::uint32_t start_kernel(Epoch epoch, const Label* name) noexcept;
void end_kernel(Epoch epoch) noexcept;
void end_kernels_down_to(Epoch began, std::uint32_t depth) noexcept;
}  // namespace detail

inline void start_kernel(const Name& name) noexcept {
    if (const detail::Epoch epoch = detail::Shipped::live(); epoch != detail::off) {
        detail::start_kernel(epoch, &detail::label_of(name));
    }
}

inline void start_kernel() noexcept {
    if (const detail::Epoch epoch = detail::Shipped::live(); epoch != detail::off) {
        detail::start_kernel(epoch, nullptr);
    }
}

/// With no kernel started it ends nothing, and is counted as an unmatched end.
inline void end_kernel() noexcept {
    if (const detail::Epoch epoch = detail::Shipped::live(); epoch != detail::off) {
        detail::end_kernel(epoch);
    }
}

/// A kernel call from here to the end of the scope. It also ends any that were started inside it
/// and left open by an exception.
class KernelScope {
public:
    explicit KernelScope(const Name& name) noexcept : began_{detail::Shipped::live()} {
        if (began_ != detail::off) {
            depth_ = detail::start_kernel(began_, &detail::label_of(name));
        }
    }
    KernelScope(const KernelScope&) = delete;
    KernelScope& operator=(const KernelScope&) = delete;
    ~KernelScope() {
        if (began_ != detail::off) {
            detail::end_kernels_down_to(began_, depth_);
        }
    }

private:
    detail::Epoch began_;
    std::uint32_t depth_ = 0;
};

/// A Recording that can be reset.
class KernelProfiler {
public:
    /// Throws as Recording does.
    explicit KernelProfiler(const Options& options = {});

    /// Discards what was recorded, and clears the tag.
    void reset();
    /// What has been recorded so far.
    [[nodiscard]] Trace trace() const;

private:
    Options options_;
    std::optional<Recording> recording_;
};

/// Names ascend, and all else descends. Ties go by name.
enum class KernelOrder : std::uint8_t {
    name,
    host_total,
    host_percent,
    host_average,
    device_total,
    device_percent,
    device_average,
    count
};

/// For each rank and tag: the sums for each name, or every call.
std::string kernel_report(const Trace& trace, KernelOrder order = KernelOrder::name);
std::string kernel_log(const Trace& trace);

/// These write `<prefix>.rank<N>` for each rank, and return the files that were written. One that
/// cannot be is named on standard error.
std::vector<std::filesystem::path> save_kernel_report(const Trace& trace,
                                                      const std::filesystem::path& prefix,
                                                      KernelOrder order = KernelOrder::name);
std::vector<std::filesystem::path> save_kernel_log(const Trace& trace,
                                                   const std::filesystem::path& prefix);

}  // namespace tare
