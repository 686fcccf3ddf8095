#pragma once

#include <string>
#include <string_view>

#include <tare/summary.hpp>

#include "profiler/trace/source.hpp"

namespace tare::detail {

/// Demangles a C++ symbol or a qualified type name. Short type codes are left alone, since they are
/// also plain names: "t" is far more often a transpose than an unsigned short.
std::string demangled(std::string_view name);

/// What tells rows of one name apart.
inline std::string SummaryRow::* detail_of(GroupBy by) {
    if (by == GroupBy::rank) {
        return &SummaryRow::rank;
    }
    return by == GroupBy::thread ? &SummaryRow::thread : &SummaryRow::shape;
}

/// Without `quantiles`, memory follows the rows and not the calls.
Summary summarize_source(const TraceSource& source, const SummaryOptions& options, bool quantiles);

}  // namespace tare::detail
