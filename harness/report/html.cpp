#include "harness/report/html.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "filter_script.hpp"
#include "harness/report/svg.hpp"

namespace tare::harness {
namespace {

constexpr std::string_view page_style = R"css(
body{margin:0 auto;padding:12px 16px 48px;max-width:1320px;background:var(--paper);color:var(--ink);font:15px/1.45 system-ui,sans-serif}
h1{font-size:22px;margin:8px 0 4px;overflow-wrap:anywhere}h2{font-size:18px;margin:28px 0 8px}h3{font-size:15px;margin:16px 0 4px}
h1.open,.open .change{color:var(--alarm)}a{color:var(--c0)}p{margin:4px 0;overflow-wrap:anywhere}.faint,figcaption small{color:var(--faint)}
[hidden]{display:none!important}code{font:14px ui-monospace,monospace}
nav{position:sticky;top:0;z-index:1;padding:8px 0;background:var(--paper);display:flex;flex-wrap:wrap;gap:6px 16px;align-items:center}
input{background:var(--paper);color:var(--ink);min-width:0;flex:1 1 160px;max-width:480px;font:inherit;font-size:16px;padding:6px 10px;border:1px solid var(--faint);border-radius:6px}
[id]{scroll-margin-top:90px}.warning{border-left:4px solid var(--faint);padding-left:10px}
.cause{border:1px solid var(--rule);border-left:4px solid var(--faint);border-radius:6px;padding:0 12px 8px;margin:8px 0}
.cause.open{border-left-color:var(--alarm)}.cause h3{margin-top:8px;overflow-wrap:anywhere}
.cause ul{list-style:none;margin:0;padding:0;columns:360px;column-gap:24px}
.cause li{display:flex;gap:8px;overflow-wrap:anywhere;break-inside:avoid}.change{flex:0 0 84px;font-weight:600;white-space:nowrap}
summary{cursor:pointer;padding:4px 0;overflow-wrap:anywhere}.scroll{overflow-x:auto;margin-bottom:12px}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums;white-space:nowrap}
th,td{padding:2px 9px;text-align:right;border-bottom:1px solid var(--rule)}th[colspan]{text-align:center;font-weight:400;color:var(--faint)}
tr>:first-child,td[colspan]{text-align:left}tr>:first-child{position:sticky;left:0;background:var(--paper)}
.graphs{margin-top:16px;display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,340px),1fr));gap:16px 20px}
figure{margin:0;content-visibility:auto;contain-intrinsic-size:auto 220px}figcaption{overflow-wrap:anywhere;line-height:1.25}
figcaption small{display:block}figure:target{outline:2px solid var(--c0)}figure svg{width:100%}.key{width:36px;vertical-align:middle}
)css";

std::string group_headings(const Table& table) {
    std::string out;
    for (auto first = table.columns.begin(); first != table.columns.end();) {
        const auto last = std::find_if(first, table.columns.end(), [&](const Column& column) {
            return column.group != first->group;
        });
        out +=
            fmt::format(R"(<th colspan="{}">{}</th>)", last - first, escape_markup(first->group));
        first = last;
    }
    return out;
}

}  // namespace

std::string html_table(const Table& table) {
    std::string out = R"(<div class="scroll"><table><tr>)" + group_headings(table) + "</tr><tr>";
    for (const Column& column : table.columns) {
        out += "<th>" + escape_markup(column.heading) + "</th>";
    }
    for (const TableRow& row : table.rows) {
        out += row.dim ? "</tr>\n<tr class=\"faint\">" : "</tr>\n<tr>";
        for (std::size_t index = 0; index < row.cells.size(); ++index) {
            out += "<td>" + escape_markup(format_cell(row.cells[index], table.columns[index])) +
                   "</td>";
        }
        if (row.cells.size() < table.columns.size()) {
            out += fmt::format(R"(<td colspan="{}">{}</td>)",
                               table.columns.size() - row.cells.size(), escape_markup(row.remark));
        }
    }
    return out + "</tr></table></div>\n";
}

std::string html_page(std::string_view title, std::string_view body) {
    return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}</style>
</head>
<body>
{}
<script>
{}</script>
</body>
</html>
)",
                       escape_markup(title), chart_style, page_style, body, filter_script);
}

}  // namespace tare::harness
