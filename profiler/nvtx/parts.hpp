#pragma once

/// What `tare record` and the collector agree on. Each process claims `<prefix><pid>-<n>.json`,
/// empty, at its first NVTX call, and replaces it with its trace as it exits.
namespace tare::detail {

inline constexpr const char* parts_prefix_variable = "TARE_NVTX_PARTS";
inline constexpr const char* collector_file_name = "libtare_nvtx_collector.so";

}  // namespace tare::detail
