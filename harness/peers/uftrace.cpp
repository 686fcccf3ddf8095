// uftrace starts this program, and records the functions that were compiled with -pg.

#include "harness/peers/function_ranges.hpp"

int main() { return tare::harness::run_job<tare::harness::FunctionRanges>(); }
