#pragma once

#include <string_view>

#include <tare/detail/cursor.hpp>

#include "profiler/record/setup.hpp"

/// The library that NVTX loads into a program. It records in a channel of its own, so the program
/// may use tare too.
namespace tare::detail {

Channel& collector_channel() noexcept;
Cursor& collector_cursor() noexcept;
Setup collector_setup();

/// Points one module's NVTX calls at the collector. Returns false if its tables are missing.
bool fill_nvtx_tables(const void* (*get_export_table)(std::uint32_t id)) noexcept;

/// The same for an extension's nvtxExtModuleInfo_t. Only the payload extension has ranges.
void fill_nvtx_extension(const void* module_info) noexcept;

/// In the child of a fork.
void forget_own_nvtx_ranges() noexcept;

// The process's side.

/// At a thread's first call.
void note_nvtx_thread() noexcept;
void forget_nvtx_thread() noexcept;
void name_nvtx_thread(std::uint32_t system_id, std::string_view name) noexcept;

}  // namespace tare::detail
