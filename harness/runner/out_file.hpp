#pragma once

#include <string>

namespace tare::harness {

/// Makes --benchmark_out atomic. Google Benchmark empties its file at the start and writes as it
/// goes, so it is given a file in memory, and the real one is replaced only when the run is
/// complete.
class OutFile {
public:
    /// Throws std::system_error now, not after the run, if `path` cannot be written.
    explicit OutFile(std::string path);
    OutFile(const OutFile&) = delete;
    OutFile& operator=(const OutFile&) = delete;
    ~OutFile();

    [[nodiscard]] std::string draft_path() const;
    void commit() const;

private:
    std::string path_;
    int draft_;
};

}  // namespace tare::harness
