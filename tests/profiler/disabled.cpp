// This links without the library, and exits 0 if no macro evaluated its argument.

#define TARE_DISABLE

#include <string>

#include <tare/tare.hpp>

// NOLINTBEGIN(misc-const-correctness,bugprone-sizeof-*): that nothing is evaluated is the point.
int main(int argc, char** argv) {
    int evaluated = 0;
    TARE_RANGE("range");
    TARE_RANGE_DYNAMIC(std::to_string(++evaluated) + argv[0]);
    TARE_INPUTS(++evaluated, argc);
    TARE_MARK("mark");
    TARE_ASYNC_RANGE("span");
    TARE_COUNTER("counter", ++evaluated);
    TARE_NET_EVENT(*reinterpret_cast<tare::NetTracer*>(argv), .op = ++evaluated);
    return evaluated;
}
// NOLINTEND(misc-const-correctness,bugprone-sizeof-*)
