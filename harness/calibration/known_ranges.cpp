// Makes ten million ranges with nothing in them, as the suite's scenario `empty` does.

#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

int main() {
    using namespace tare::scenarios;
    Workload workload = make_empty();
    iterate<PushPopProbe>(workload, 10'000'000 / Workload::bare_range_count);
}
