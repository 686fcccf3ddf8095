#include <utility>

#include <tare/trace.hpp>

#include "profiler/formats/atomic_file.hpp"
#include "profiler/formats/trace_format.hpp"

namespace tare {

Trace::Trace(std::shared_ptr<const detail::TraceSource> source) noexcept
    : source_{std::move(source)} {}

Trace detail::make_trace(std::shared_ptr<const TraceSource> source) noexcept {
    return Trace{std::move(source)};
}

const detail::TraceSource& detail::source_of(const Trace& trace) noexcept { return *trace.source_; }

std::uint64_t Trace::dropped_ranges() const noexcept { return source_->dropped_ranges(); }

void Trace::save(const std::filesystem::path& path) const {
    const detail::TraceFormat format = detail::format_of(path);
    detail::AtomicFile file{path};
    format.write(*source_, [&](std::string_view bytes) { file.write(bytes); });
    file.commit();
}

}  // namespace tare
