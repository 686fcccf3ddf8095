// The table of rows, and the start of the page.

const firstRows = 10;
const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const nameCells = all("#table td:first-child").slice(0, data.rows.length);

/**
 * Gives each name its colour, a bar for its share, and a link to its calls.
 * @returns {void}
 */
function decorateRows() {
    nameCells.forEach((cell, row) => {
        const [name, self] = data.rows[row];
        const calls = data.calls.findIndex((each) => each.name === name);
        const text = cell.textContent || "";
        cell.replaceChildren();
        cell.title = textOf(name);
        cell.classList.add("swatch", colourOf(name));
        cell.style.setProperty("--share", percentOf(self / Math.max(1, data.rows[0][1])));
        const label = addElement(cell, calls >= 0 ? "a" : "span", {}, text);
        if (calls >= 0) {
            linkToCalls(label, calls);
        }
    });
}

/** @returns {void} */
function drawRows() {
    const found = foundNames();
    const showsAll = viewText("rows") === "all";
    const cells = nameCells.filter((_, row) => !found || found[data.rows[row][0]]);
    const shown = new Set(showsAll ? cells : cells.slice(0, firstRows));
    nameCells.forEach((cell) => (/** @type {HTMLElement} */ (cell.parentElement).hidden = !shown.has(cell)));
    byId("no-rows").hidden = !found || cells.length > 0;
    byId("no-rows").textContent = `No row of this table has “${viewText("search").trim()}” in its name.`;
    byId("all-rows").hidden = cells.length <= firstRows;
    byId("all-rows").textContent = showsAll ? `Show the first ${firstRows} rows` : `Show ${cells.length} rows`;
    byId("all-rows").onclick = () => changeView({ rows: showsAll ? "" : "all" });
}

const flameGraph = byId("frames") ? new FlameGraph() : null;
const drawFlameGraph = () => flameGraph?.draw();

/** @returns {void} */
function showView() {
    if (searchField.value !== viewText("search")) {
        searchField.value = viewText("search");
    }
    drawIfChanged(drawRows, "search", "rows");
    drawIfChanged(drawFlameGraph, "search", "zoom");
    if (byId("lanes")) {
        drawIfChanged(drawRun, "threads");
    }
    if (data.calls.length > 0) {
        drawIfChanged(drawName, "name");
        drawIfChanged(drawCall, "name", "call");
    }
}

decorateRows();
if (data.calls.length > 0) {
    setUpNameChoice();
}
all("#spike").forEach((link) => linkToCalls(link, Number(link.dataset.name), 0));
pageAddress.followTyping(searchField, () => addressWith({ search: searchField.value }));
searchField.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
        flameGraph?.zoomToNextMatch();
    }
});
showView();
// A link that someone was sent opens at what it is about.
if (!location.hash) {
    byId(viewText("call") ? "call-view" : viewText("name") ? "calls" : viewText("zoom") ? "flame" : "")?.scrollIntoView();
}
