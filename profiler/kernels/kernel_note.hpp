#pragma once

#include <tare/detail/label.hpp>

#include "profiler/trace/source.hpp"

/// A kernel call is a range with this note at its end.
namespace tare::detail {

/// Tag 0 is none, and a negative rank is the process's.
inline Note kernel_note(NameId tag, int rank, int device) noexcept {
    return {tag, static_cast<Word>(rank), static_cast<Word>(device)};
}

inline KernelCall kernel_call_from(const Word* note, int process_rank) noexcept {
    const auto rank = static_cast<int>(note[1]);
    return {note[0] != 0 ? interned_text(note[0]) : "Untagged", rank >= 0 ? rank : process_rank,
            static_cast<int>(note[2])};
}

}  // namespace tare::detail
