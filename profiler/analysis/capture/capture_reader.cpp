#include <cstring>
#include <stdexcept>
#include <unordered_map>

#include <fmt/format.h>

#include "profiler/analysis/capture/capture.hpp"
#include "profiler/analysis/capture/database.hpp"
#include "profiler/analysis/readers.hpp"

namespace tare::detail {
namespace {

using Row = Database::Row;
using Shape = Capture::Shape;

class Strings {
public:
    Strings(const Database& database, const std::string& table, std::string_view id_column) {
        database.for_each(table, {id_column, "value"},
                          [&](Row row) { texts_[row.number(0).value_or(-1)] = row.bytes(1); });
    }

    /// Empty if there is no such id.
    [[nodiscard]] std::string_view operator[](std::optional<std::int64_t> id) const {
        const auto found = id ? texts_.find(*id) : texts_.end();
        return found != texts_.end() ? std::string_view{found->second} : "";
    }

private:
    std::unordered_map<std::int64_t, std::string> texts_;
};

int device_in(Row row, int column) {
    return static_cast<int>(row.number(column).value_or(0) & 0xFFFF);
}

/// As PyTorch names it, from CUPTI's number for the direction.
std::string_view copy_name(std::optional<std::int64_t> kind) {
    switch (kind.value_or(0)) {
        case 1:
            return "Memcpy HtoD";
        case 2:
            return "Memcpy DtoH";
        case 8:
            return "Memcpy DtoD";
        case 9:
            return "Memcpy HtoH";
        case 10:
            return "Memcpy PtoP";
        default:
            return "Memcpy";
    }
}

/// The graphs, copies and fills, whose tables are alike in both tools' files. `correlate` gives the
/// process of a row, and the correlation, from its `globalPid` and its `correlationId`.
void read_other_work(const Database& database, Capture& capture, const auto& correlate) {
    const auto read = [&](const char* table, DeviceWork kind, std::string_view name_column,
                          const auto& name_from) {
        database.for_each(table,
                          {"start", "end", "deviceId?", "streamId?", "globalPid?", "correlationId?",
                           name_column, "bytes?"},
                          [&](Row row) {
                              const auto [process, correlation] =
                                  correlate(row.number(4), row.number(5).value_or(-2));
                              capture.add_work(
                                  {kind, process, device_in(row, 2), row.number(3).value_or(0),
                                   correlation, name_from(row.number(6)), row.number(7)},
                                  row.number(0), row.number(1));
                          });
    };
    read("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", DeviceWork::kernel, "graphId?",
         [](std::optional<std::int64_t> id) {
             return id ? fmt::format("CUDA graph {}", *id) : "CUDA graph";
         });
    for (const char* table : {"CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMCPY2"}) {
        read(table, DeviceWork::copy, "copyKind?", copy_name);
    }
    read("CUPTI_ACTIVITY_KIND_MEMSET", DeviceWork::fill, "value?",
         [](std::optional<std::int64_t> /*value*/) { return "Memset"; });
}

/// Call it last. Any table of CUPTI's, or with a start, holds events.
void count_unread_events(const Database& database, Capture& capture) {
    for (const Database::Table& table : database.unread_tables()) {
        if (table.name.starts_with("CUPTI_ACTIVITY_KIND_") || table.columns.contains("start")) {
            if (const std::uint64_t rows = database.count_rows(table.name); rows > 0) {
                capture.skip(table.name, rows);
            }
        }
    }
}

/// Nsight packs 24 bits of process over 24 of thread.
Capture::Thread nsight_thread(std::optional<std::int64_t> global_id) {
    const auto bits = static_cast<std::uint64_t>(global_id.value_or(0));
    return {bits >> 24U & 0xFF'FFFFU, bits & 0xFF'FFFFU};
}

void read_nsight_ranges(const Database& database, const Strings& strings, Capture& capture) {
    enum Type : std::uint8_t {
        category = 33,
        mark = 34,
        thread_name = 39,
        pushed = 59,
        started = 60,
        domain_made = 75,
        domain_ended = 76
    };
    const std::initializer_list<std::string_view> columns{
        "start", "end", "eventType", "globalTid", "text", "textId?", "domainId?"};
    const auto text_of = [&](Row row) {
        return row.bytes(4).empty() ? strings[row.number(5)] : row.bytes(4);
    };
    const auto domain_of = [](Row row) {
        return std::pair{nsight_thread(row.number(3)).first, row.number(6)};
    };
    std::map<std::pair<std::uint32_t, std::optional<std::int64_t>>, std::string> domains;
    database.for_each("NVTX_EVENTS", columns, [&](Row row) {
        if (row.number(2) == domain_made) {
            domains[domain_of(row)] = text_of(row);
        }
    });
    database.for_each("NVTX_EVENTS", columns, [&](Row row) {
        const Capture::Thread thread = nsight_thread(row.number(3));
        const auto add = [&](Shape shape) {
            capture.add_range(thread, text_of(row), domains[domain_of(row)], shape, row.number(0),
                              row.number(1));
        };
        switch (row.number(2).value_or(0)) {
            case pushed:
                return add(Shape::nested);
            case started:
                return add(Shape::overlapping);
            case mark:
                return add(Shape::mark);
            case thread_name:
                return capture.name_thread(thread, text_of(row));
            case category:
            case domain_made:
            case domain_ended:
                return;
            default:
                return capture.skip(
                    fmt::format("NVTX_EVENTS of type {}", row.number(2).value_or(0)));
        }
    });
}

std::shared_ptr<const LoadedTrace> read_nsight(const Database& database) {
    const Strings strings{database, "StringIds", "id"};
    Capture capture;
    database.for_each("ThreadNames", {"globalTid?", "nameId?"}, [&](Row row) {
        capture.name_thread(nsight_thread(row.number(0)), strings[row.number(1)]);
    });
    read_nsight_ranges(database, strings, capture);
    database.for_each("CUPTI_ACTIVITY_KIND_RUNTIME",
                      {"start", "end", "globalTid", "correlationId", "nameId?"}, [&](Row row) {
                          const Capture::Thread thread = nsight_thread(row.number(2));
                          const std::string_view name = strings[row.number(4)];
                          // A name ends in its version, as in cudaLaunchKernel_v7000.
                          capture.add_call(thread, name.substr(0, name.rfind("_v")),
                                           {thread.first, row.number(3).value_or(-1)},
                                           row.number(0), row.number(1));
                      });
    database.for_each("CUPTI_ACTIVITY_KIND_KERNEL",
                      {"start", "end", "deviceId", "streamId?", "globalPid", "correlationId",
                       "demangledName?", "shortName?"},
                      [&](Row row) {
                          const std::uint32_t process = nsight_thread(row.number(4)).first;
                          capture.add_work({DeviceWork::kernel,
                                            process,
                                            device_in(row, 2),
                                            row.number(3).value_or(0),
                                            {process, row.number(5).value_or(-2)},
                                            strings[row.number(row.number(6) ? 6 : 7)]},
                                           row.number(0), row.number(1));
                      });
    read_other_work(database, capture, [](std::optional<std::int64_t> global_id, std::int64_t id) {
        const std::uint32_t process = nsight_thread(global_id).first;
        return std::pair{process, Capture::Correlation{process, id}};
    });
    count_unread_events(database, capture);
    std::int64_t base_unix_ns = 0;
    database.for_each("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs?"},
                      [&](Row row) { base_unix_ns = row.number(0).value_or(0); });
    return std::move(capture).finish(
        static_cast<std::uint64_t>(std::max<std::int64_t>(0, base_unix_ns)));
}

/// A marker's object is its process id and its thread id, in 32 bits each.
Capture::Thread nvprof_thread(std::string_view object) {
    std::array<std::uint32_t, 2> ids{};
    if (object.size() >= sizeof(ids)) {
        std::memcpy(ids.data(), object.data(), sizeof(ids));
    }
    return {ids[0], ids[1]};
}

/// Returns their process. Each range is two rows with one id, of which the end has no name.
std::uint32_t read_nvprof_ranges(const Database& database, const Strings& strings,
                                 Capture& capture) {
    struct Marker {
        std::optional<Capture::Thread> thread;
        Capture::Thread end_thread;
        std::string_view name;
        std::string_view domain;
        Capture::Time start;
        Capture::Time end;
        bool is_instant = false;
    };
    std::map<std::optional<std::int64_t>, Marker> markers;
    database.for_each(
        "CUPTI_ACTIVITY_KIND_MARKER", {"id", "name", "timestamp", "objectId?", "flags?", "domain?"},
        [&](Row row) {
            Marker& marker = markers[row.number(0)];
            if (row.number(1) == 0) {
                marker.end = row.number(2);
                marker.end_thread = nvprof_thread(row.bytes(3));
            } else {
                marker = {nvprof_thread(row.bytes(3)), marker.end_thread, strings[row.number(1)],
                          strings[row.number(5)],      row.number(2),     marker.end,
                          row.number(4) == 1};
            }
        });
    std::uint32_t process = 0;
    for (const auto& [id, marker] : markers) {
        const Capture::Thread thread = marker.thread.value_or(marker.end_thread);
        const Shape range =
            marker.end && marker.end_thread != thread ? Shape::overlapping : Shape::nested;
        capture.add_range(thread, marker.name, marker.domain,
                          marker.is_instant ? Shape::mark : range, marker.start, marker.end);
        process = thread.first;
    }
    return process;
}

/// nvprof writes a file for each process.
std::shared_ptr<const LoadedTrace> read_nvprof(const Database& database) {
    const Strings strings{database, "StringTable", "_id_"};
    Capture capture;
    const std::uint32_t process = read_nvprof_ranges(database, strings, capture);
    for (const char* table : {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_DRIVER"}) {
        database.for_each(
            table, {"start", "end", "processId?", "threadId?", "correlationId"}, [&](Row row) {
                capture.add_call({row.number(2).value_or(0), row.number(3).value_or(0)}, "",
                                 {0, row.number(4).value_or(-1)}, row.number(0), row.number(1));
            });
    }
    for (const char* table :
         {"CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", "CUPTI_ACTIVITY_KIND_KERNEL"}) {
        database.for_each(
            table, {"start", "end", "deviceId?", "streamId?", "correlationId", "name"},
            [&](Row row) {
                capture.add_work({DeviceWork::kernel,
                                  process,
                                  device_in(row, 2),
                                  row.number(3).value_or(0),
                                  {0, row.number(4).value_or(-2)},
                                  row.number(5) ? strings[row.number(5)] : row.bytes(5)},
                                 row.number(0), row.number(1));
            });
    }
    read_other_work(database, capture,
                    [process](std::optional<std::int64_t> /*global_id*/, std::int64_t id) {
                        return std::pair{process, Capture::Correlation{0, id}};
                    });
    count_unread_events(database, capture);
    return std::move(capture).finish(0);
}

}  // namespace

std::shared_ptr<const LoadedTrace> read_gpu_capture(const std::filesystem::path& path) {
    const Database database{path};
    if (database.has_table("StringTable")) {
        return read_nvprof(database);
    }
    if (database.has_table("StringIds") || database.has_table("NVTX_EVENTS")) {
        return read_nsight(database);
    }
    throw std::runtime_error{"this is a SQLite database, but not one of Nsight Systems or nvprof"};
}

}  // namespace tare::detail
