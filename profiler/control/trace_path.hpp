#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <string>

#include <tare/rank.hpp>
#include <tare/trace.hpp>

namespace tare::detail {

/// Where TARE_TRACE sends this process's trace. Children inherit the variable, and other runs may
/// be given the same name, so only one process gets the name itself.
class TracePath {
public:
    TracePath() = default;
    /// A relative `pattern` is taken from the present folder, wherever the program goes later.
    explicit TracePath(std::string pattern);

    /// With the present process id and rank filled in.
    [[nodiscard]] std::filesystem::path as_given() const;

    /// Tells the programs that this one starts that the name is taken, unless it was so already.
    void claim();
    /// Undoes that, for a process that will write no trace.
    void give_up_claim() const noexcept;

    /// as_given(), unless that belongs to a parent, or another process has written it since
    /// claim(). Then it has the process id before its extension.
    [[nodiscard]] std::filesystem::path own() const;
    /// Saves to own(), and returns that. It may be called again: this process's own file does not
    /// count as another's, and goes if the name has changed.
    std::filesystem::path save_as_own(const Trace& trace);
    /// For a file that is written from the start: own(), and one that is surely this process's.
    [[nodiscard]] std::array<std::filesystem::path, 2> names_to_try() const;
    /// as_given(), unless that belongs to a parent.
    [[nodiscard]] std::filesystem::path for_snapshots() const;
    /// Whether the rank has changed the name since claim().
    [[nodiscard]] bool has_changed() const { return rank_at_claim_ != rank(); }
    /// Whether this is the first program that was given the name.
    [[nodiscard]] bool is_first() const;

private:
    std::string pattern_;
    std::filesystem::path folder_;
    // As they were at claim().
    std::filesystem::path claimed_;
    int rank_at_claim_ = 0;
    pid_t owner_ = 0;
    bool is_inherited_ = false;
    std::filesystem::file_time_type claimed_at_;
    std::filesystem::file_time_type last_written_;
    // The latest of save_as_own().
    std::filesystem::path saved_;
    std::filesystem::file_time_type saved_at_;
    pid_t saved_by_ = 0;
};

/// "t.json" and "7" give "t.7.json". Throws as format_of() does.
std::filesystem::path with_infix(const std::filesystem::path& path, const std::string& infix);

}  // namespace tare::detail
