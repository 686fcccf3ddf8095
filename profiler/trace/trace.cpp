#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <tare/trace.hpp>

#include "profiler/formats/atomic_file.hpp"
#include "profiler/formats/chrome_writer.hpp"

namespace tare {

Trace::Trace(std::shared_ptr<const detail::TraceData> data) noexcept : data_{std::move(data)} {}

const detail::TraceData& detail::data_of(const Trace& trace) noexcept { return *trace.data_; }

std::uint64_t Trace::dropped_ranges() const noexcept { return data_->dropped_ranges; }

void Trace::save(const std::filesystem::path& path) const {
    if (path.extension() != ".json") {
        throw std::runtime_error{
            fmt::format("{}: the extension names no trace format. Use .json for a Chrome trace.",
                        path.string())};
    }
    detail::AtomicFile file{path};
    detail::write_chrome_trace(*data_, [&](std::string_view text) { file.write(text); });
    file.commit();
}

}  // namespace tare
