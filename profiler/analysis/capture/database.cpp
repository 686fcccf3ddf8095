#include "profiler/analysis/capture/database.hpp"

#include <sqlite3.h>

#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/analysis/loaded_trace.hpp"

namespace tare::detail {
namespace {

std::string sql_identifier(const std::string& name) {
    std::ostringstream text;
    text << std::quoted(name, '"', '"');
    return text.str();
}

}  // namespace

std::optional<std::int64_t> Database::Row::number(int column) const {
    if (sqlite3_column_type(statement, column) != SQLITE_INTEGER) {
        return std::nullopt;
    }
    return sqlite3_column_int64(statement, column);
}

std::string_view Database::Row::bytes(int column) const {
    const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement, column))};
}

bool Database::is_one(const std::filesystem::path& path) {
    constexpr std::string_view magic = "SQLite format 3";
    std::string start(magic.size(), '\0');
    // Peeking at a pipe would consume its first bytes.
    std::error_code the_other_reader_will_say;
    return is_regular_file(path, the_other_reader_will_say) &&
           std::ifstream{path, std::ios::binary}.read(start.data(), magic.size()) && start == magic;
}

Database::Database(const std::filesystem::path& path) : connection_{nullptr, sqlite3_close} {
    if (file_size(path) > max_trace_bytes) {
        throw std::runtime_error{"it is over the limit of 4 GiB. Export a shorter stretch of time"};
    }
    sqlite3* opened = nullptr;
    // Absolute, so that no name is taken for a URI.
    const int status =
        sqlite3_open_v2(absolute(path).c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    connection_.reset(opened);
    if (status != SQLITE_OK) {
        throw std::runtime_error{sqlite3_errstr(status)};
    }
}

void Database::query(const std::string& sql, const std::function<void(Row)>& visit) const {
    sqlite3_stmt* prepared = nullptr;
    int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement{prepared,
                                                                          sqlite3_finalize};
    while (prepared != nullptr && (status = sqlite3_step(prepared)) == SQLITE_ROW) {
        visit({prepared});
    }
    if (status != SQLITE_DONE) {
        throw std::runtime_error{fmt::format("{}. Is the file cut off, or still being written?",
                                             sqlite3_errmsg(connection_.get()))};
    }
}

bool Database::has_table(const std::string& table) const {
    bool found = false;
    query(fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '{}'", table),
          [&](Row /*row*/) { found = true; });
    return found;
}

Database::Names Database::columns_of(const std::string& table) const {
    Names columns;
    query(fmt::format("PRAGMA table_info({})", sql_identifier(table)),
          [&](Row row) { columns.emplace(row.bytes(1)); });
    return columns;
}

std::vector<Database::Table> Database::unread_tables() const {
    std::vector<Table> tables;
    // A virtual table has no root page, and its module may be missing.
    query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0", [&](Row row) {
        if (const std::string name{row.bytes(0)}; !tables_read_.contains(name)) {
            tables.push_back({name, columns_of(name)});
        }
    });
    return tables;
}

std::uint64_t Database::count_rows(const std::string& table) const {
    std::int64_t count = 0;
    query(fmt::format("SELECT count(*) FROM {}", sql_identifier(table)),
          [&](Row row) { count = row.number(0).value_or(0); });
    return static_cast<std::uint64_t>(count);
}

void Database::for_each(const std::string& table, std::initializer_list<std::string_view> columns,
                        const std::function<void(Row)>& visit) const {
    if (!has_table(table)) {
        return;
    }
    tables_read_.insert(table);
    const Names present = columns_of(table);
    std::string list;
    for (const std::string_view column : columns) {
        const std::string_view name = column.substr(0, column.find('?'));
        if (!present.contains(name) && name == column) {
            throw std::runtime_error{
                fmt::format("its table {} has no column {}. tare does not know this kind of export",
                            table, name)};
        }
        list.append(list.empty() ? "" : ", ")
            .append(present.contains(name) ? fmt::format("[{}]", name) : "NULL");
    }
    query(fmt::format("SELECT {} FROM {}", list, table), visit);
}

}  // namespace tare::detail
