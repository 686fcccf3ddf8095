#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;       // NOLINT(readability-identifier-naming)
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace tare::detail {

/// A SQLite file, only to be read. Each failure throws std::runtime_error.
class Database {
public:
    struct Row {
        sqlite3_stmt* statement;

        /// Absent if the value is not an integer.
        [[nodiscard]] std::optional<std::int64_t> number(int column) const;
        /// The contents of a text or a blob.
        [[nodiscard]] std::string_view bytes(int column) const;
    };

    using Names = std::set<std::string, std::less<>>;
    struct Table {
        std::string name;
        Names columns;
    };

    static bool is_one(const std::filesystem::path& path);

    explicit Database(const std::filesystem::path& path);

    [[nodiscard]] bool has_table(const std::string& table) const;

    /// A table that is absent has no rows. A column that ends in `?` is null if it is absent, and
    /// any other that is absent is an error.
    void for_each(const std::string& table, std::initializer_list<std::string_view> columns,
                  const std::function<void(Row)>& visit) const;

    /// The tables that for_each() has not read.
    [[nodiscard]] std::vector<Table> unread_tables() const;
    [[nodiscard]] std::uint64_t count_rows(const std::string& table) const;

private:
    [[nodiscard]] Names columns_of(const std::string& table) const;
    void query(const std::string& sql, const std::function<void(Row)>& visit) const;

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    mutable Names tables_read_;
};

}  // namespace tare::detail
