#pragma once

#include <tare/detail/cursor.hpp>

#include "profiler/record/block.hpp"
#include "profiler/record/name_table.hpp"

namespace tare::detail {

/// Copies the name table into slots of a recording's file, so that it outlives a kill.
class NameLog final : NameMirror {
public:
    NameLog(RecordingFile& file, const Channel& channel) : file_{file}, channel_{channel} {}

    /// Copies all names into fresh slots, and then each new one.
    void start() noexcept;
    void stop() noexcept { stop_mirroring_names_to(*this); }

private:
    void add_name(NameId id, std::string_view text, Hook hook) noexcept override;
    void add_call_site(const CallSite& site) noexcept override;
    /// Null if the file has none. A killed recording then lacks that name.
    Word* take_room(std::size_t words) noexcept;

    RecordingFile& file_;
    const Channel& channel_;
    std::span<Word> unused_;  ///< Guarded by the name table's lock.
};

}  // namespace tare::detail
