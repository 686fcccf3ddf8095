#pragma once

namespace tare::harness {

/// How far the process's resident memory rises above where it stood at construction.
class PeakMemory {
public:
    PeakMemory();
    /// NaN if the kernel keeps no peak that can be reset.
    [[nodiscard]] double added_bytes() const;

private:
    double before_;
};

}  // namespace tare::harness
