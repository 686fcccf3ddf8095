#include "scenarios/models/ordinary.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <random>
#include <string>
#include <unordered_map>

namespace tare::scenarios {
namespace {

struct Shop {
    static constexpr std::uint64_t items = 2'000'000;
    static constexpr std::size_t request_count = 500'000;

    /// Each is a user, a quantity and an item, with commas between them.
    std::vector<std::string> requests;
    std::unordered_map<std::uint64_t, std::uint32_t> prices;
    std::map<std::uint32_t, std::uint32_t> discounts;  ///< By the price up to which each holds.
    std::vector<std::uint32_t> bids;
    std::size_t requests_read = 0;

    Shop() {
        std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): every run is alike.
        const auto below = [&](std::uint64_t end) {
            return static_cast<std::uint32_t>(random() % end);
        };
        prices.reserve(items);
        for (std::uint64_t item = 0; item < items; ++item) {
            prices[item] = below(10'000);
        }
        while (requests.size() < request_count) {
            requests.push_back(std::to_string(below(1000)) + ',' + std::to_string(below(100)) +
                               ',' + std::to_string(below(items)));
        }
        for (std::uint32_t price = 0; price <= 10'000; price += 100) {
            discounts[price] = below(4096);
        }
        std::generate_n(std::back_inserter(bids), 4096 + 64, [&] { return below(1000); });
    }
};

/// Only the measuring thread uses it.
Shop& shop() {
    static Shop one;
    return one;
}

std::uint64_t parse_request(std::uint64_t /*answer*/, std::size_t fields) {
    const std::string& line = shop().requests[shop().requests_read++ % Shop::request_count];
    const char* const end = line.data() + line.size();
    std::uint64_t field = 0;
    for (const char* at = line.data(); fields > 0; --fields) {
        at = std::from_chars(at, end, field).ptr + 1;
    }
    return field;
}

std::uint64_t look_up_price(std::uint64_t item, std::size_t /*size*/) {
    return shop().prices.at(item);
}

std::uint64_t find_discount(std::uint64_t price, std::size_t /*size*/) {
    return shop().discounts.lower_bound(static_cast<std::uint32_t>(price))->second;
}

std::uint64_t median_bid(std::uint64_t first, std::size_t count) {
    std::array<std::uint32_t, 64> sorted{};
    const auto end = std::copy_n(&shop().bids[first], count, sorted.begin());
    std::sort(sorted.begin(), end);
    return sorted[count / 2];
}

}  // namespace

Workload make_ordinary() {
    shop();
    return {.pieces = {{Name{"parse"}, parse_request, 3},
                       {Name{"hash lookup"}, look_up_price, 0},
                       {Name{"tree search"}, find_discount, 0},
                       {Name{"sort"}, median_bid, 12}}};
}

}  // namespace tare::scenarios
