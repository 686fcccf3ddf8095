#pragma once

/// What `tare record` and its processes agree on. Each recording in them streams to a part of its
/// own, `<prefix><pid>.tare`.
namespace tare::detail {

inline constexpr const char* parts_prefix_variable = "TARE_RECORD_PARTS";
/// After the name of the trace: a file that holds the prefix, until the parts have been joined.
inline constexpr const char* parts_list_suffix = ".parts";
inline constexpr const char* loader_file_name = "libtare_nvtx_loader.so";
inline constexpr const char* collector_file_name = "libtare_nvtx_collector.so";
/// After the prefix: a file with a line for each time that the collector could not be loaded.
inline constexpr const char* load_failures_name = "failures";

}  // namespace tare::detail
