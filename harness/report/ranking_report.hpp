#pragma once

#include <vector>

#include "harness/judge/ranking.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

Table ranking_table(const Ranking& ranking);

Report make_report(const std::vector<Ranking>& rankings, double threshold);

Table make_records(const std::vector<Ranking>& rankings);

}  // namespace tare::harness
