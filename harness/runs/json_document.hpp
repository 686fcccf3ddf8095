#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace tare::harness {

using Json = nlohmann::json;

/// Over a hundred times a run of the whole suite.
inline constexpr std::size_t max_json_values = 3'000'000;

struct JsonDocument {
    Json value = Json::object();
    std::string rest;  ///< The text after it.
};

/// Parses the JSON at `start` as Google Benchmark writes it, which is not strict: NaN and Infinity
/// become null, strings may hold raw control bytes and bad UTF-8, and of two equal keys the first
/// counts. Throws std::runtime_error with the line and the likely cause.
JsonDocument parse_json_document(std::string_view text, std::size_t start = 0);

/// A whole file of our own, whose `format_key` must hold a version from 1 to `version`.
Json parse_own_json(std::string_view text, const char* format_key, int version);

// Each throws std::runtime_error unless `object` has such a member.
std::string text_at(const Json& object, const char* key);
/// NaN for null.
double number_at(const Json& object, const char* key);
const Json& list_at(const Json& object, const char* key);

}  // namespace tare::harness
