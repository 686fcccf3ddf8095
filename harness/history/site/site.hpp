#pragma once

#include <functional>
#include <string>

#include "harness/history/review.hpp"

namespace tare::harness {

/// Takes each file of the site, with its path inside it. `index.html` comes last.
using WriteFile = std::function<void(const std::string& path, const std::string& text)>;

/// `repository` is such as https://github.com/owner/name, or empty for no links to commits.
void write_site(const Review& review, const std::string& repository, const WriteFile& write);

}  // namespace tare::harness
