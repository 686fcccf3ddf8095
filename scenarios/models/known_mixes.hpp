#pragma once

#include "scenarios/workload.hpp"

/// Workloads for judging a whole profile. Each piece of work needs the result of the one before, so
/// that every moment belongs to one range.
namespace tare::scenarios {

/// Chains of 16, 48, 128 and 512 dependent multiplications: about 20 to 600 ns.
Workload make_short_mix();

/// The same, sixteen times as long.
Workload make_long_mix();

/// Three levels of such chains, with one name under two parents.
Workload make_nested_mix();

/// Work that keeps all of a core's units busy, beside a chain that does not.
Workload make_throughput_mix();

/// Dependent loads from 32 MiB, beside a chain.
Workload make_memory_mix();

/// A parent of eight children of 16 multiplications, beside longer work. An event costs more than
/// a child does.
Workload make_fanout_mix();

/// Takes 10%, 30% and 60% of every 100 µs of the monotonic clock, which is the sampler's own mean
/// interval. A sampler that kept step with it would see only one of the three.
Workload make_periodic_mix();

}  // namespace tare::scenarios
