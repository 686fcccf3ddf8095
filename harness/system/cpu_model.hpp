#pragma once

#include <istream>
#include <string>

namespace tare::harness {

/// The model of processor number `cpu`, from the text of /proc/cpuinfo, or "unknown". Two machines
/// whose times may be compared give the same text.
std::string cpu_model(std::istream& cpuinfo, int cpu);

/// The same for the CPU that the calling thread is on.
std::string this_cpu_model();

}  // namespace tare::harness
