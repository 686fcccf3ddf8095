#include "scenarios/jit/schema.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tare::jit {

Schema::Schema(std::string name, std::vector<Parameter> parameters)
    : name_{std::move(name)}, parameters_{std::move(parameters)} {
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
        const Parameter& parameter = parameters_[i];
        if (!parameter.keyword_only && most_positionals_++ != i) {
            reject(fmt::format("'{}' follows a keyword-only parameter", parameter.name));
        }
        if (std::ranges::count(parameters_, parameter.name, &Parameter::name) > 1) {
            reject(fmt::format("'{}' is declared twice", parameter.name));
        }
        if (parameter.default_value &&
            !fits_by_reference(*parameter.default_value, parameter.type)) {
            reject(fmt::format("the default of '{}' is {}, not {}", parameter.name,
                               to_string(*type_of(*parameter.default_value)),
                               to_string(*parameter.type)));
        }
    }
}

std::string Schema::declaration() const {
    std::vector<std::string> parts;
    bool starred = false;
    for (const Parameter& parameter : parameters_) {
        if (parameter.keyword_only && !std::exchange(starred, true)) {
            parts.emplace_back("*");
        }
        parts.push_back(fmt::format("{} {}{}", to_string(*parameter.type), parameter.name,
                                    parameter.default_value ? "=..." : ""));
    }
    return fmt::format("{}({})", name_, fmt::join(parts, ", "));
}

void Schema::bind(Stack& arguments, const Keywords& keywords, ArgumentCheck fits) const {
    const std::size_t positionals = arguments.size();
    if (positionals > most_positionals_) {
        reject(fmt::format("it takes at most {} positional arguments, but got {}",
                           most_positionals_, positionals));
    }
    Stack rest;
    std::size_t keywords_used = 0;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
        const Parameter& parameter = parameters_[i];
        if (i < positionals) {
            if (!fits(arguments[i], parameter.type)) {
                reject_type(i, arguments[i], true);
            }
        } else if (const auto keyword = keywords.find(parameter.name); keyword != keywords.end()) {
            if (!fits(keyword->second, parameter.type)) {
                reject_type(i, keyword->second, false);
            }
            rest.push_back(keyword->second);
            ++keywords_used;
        } else if (parameter.default_value) {
            rest.push_back(*parameter.default_value);
        } else {
            reject(fmt::format("argument '{}' is missing", parameter.name));
        }
    }
    if (keywords_used != keywords.size()) {
        reject_leftover(keywords, positionals);
    }
    std::ranges::move(rest, std::back_inserter(arguments));
}

void Schema::reject(const std::string& cause) const {
    throw SchemaError{fmt::format("{}(): {}. Declaration: {}", name_, cause, declaration())};
}

void Schema::reject_type(std::size_t index, const Value& value, bool positional) const {
    const Parameter& parameter = parameters_[index];
    reject(fmt::format("argument '{}'{} must be {}, not {}", parameter.name,
                       positional ? fmt::format(" at position {}", index) : "",
                       to_string(*parameter.type), to_string(*type_of(value))));
}

void Schema::reject_leftover(const Keywords& keywords, std::size_t positionals) const {
    for (const auto& [keyword, value] : keywords) {
        if (std::ranges::find(parameters_, keyword, &Parameter::name) == parameters_.end()) {
            reject(fmt::format("it has no parameter '{}'", keyword));
        }
    }
    const auto twice =
        std::ranges::find_if(std::span{parameters_}.first(positionals),
                             [&](const Parameter& given) { return keywords.contains(given.name); });
    reject(fmt::format("argument '{}' is given both by position and by keyword", twice->name));
}

}  // namespace tare::jit
