#include "scenarios/models/models.hpp"

namespace tare::scenarios {

Workload make_empty() { return {}; }

}  // namespace tare::scenarios
