#pragma once

#include "scenarios/workload.hpp"

namespace tare::scenarios {

/// One request of a small server, written with the standard library and no made-up chains. It
/// parses a line, looks its key up in a hash table of two million records, searches a small
/// tree for the record's price, and sorts a dozen bids.
Workload make_ordinary();

}  // namespace tare::scenarios
