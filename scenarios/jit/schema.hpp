#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "scenarios/jit/argument_check.hpp"

namespace tare::jit {

struct Parameter {
    std::string name;
    TypePtr type;
    std::optional<Value> default_value{};
    bool keyword_only = false;
};

using Keywords = std::map<std::string, Value>;

/// A call, or a declaration, that breaks the rules.
struct SchemaError : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// A function's name and parameters.
class Schema {
public:
    /// Checks each default against its type, once, so that calls need not.
    Schema(std::string name, std::vector<Parameter> parameters);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const std::vector<Parameter>& parameters() const noexcept { return parameters_; }
    [[nodiscard]] std::string declaration() const;

    /// Checks a call, and completes `arguments` from the keywords and defaults to one value for
    /// each parameter. If it throws SchemaError, `arguments` is as it was.
    void bind(Stack& arguments, const Keywords& keywords = {},
              ArgumentCheck fits = fits_by_reference) const;

private:
    [[noreturn]] void reject(const std::string& cause) const;
    [[noreturn]] void reject_type(std::size_t index, const Value& value, bool positional) const;
    [[noreturn]] void reject_leftover(const Keywords& keywords, std::size_t positionals) const;

    std::string name_;
    std::vector<Parameter> parameters_;
    std::size_t most_positionals_ = 0;
};

}  // namespace tare::jit
