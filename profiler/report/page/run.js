// The whole run: a lane for each thread, and the counters beneath.

/** @type {(step: number) => Bounds[]} */
const everyColumn = (step) => Array.from({ length: Math.ceil((runEnd - runStart) / step) }, (_, column) => boundsInRun(column, step));

/** @type {(column: number[]) => {name: number, share: number}[]} */
const partsOf = (column) => column.flatMap((name, at) => (at >= 2 && at % 2 === 0 ? [{ name, share: column[at + 1] / 1000 }] : []));

/**
 * Adds a row with a title, and returns it.
 * @type {(holder: HTMLElement, title: number, remark: string) => HTMLElement}
 */
function addTitledRow(holder, title, remark) {
    const row = addElement(holder, "div", { class: "lane" });
    const caption = addElement(row, "p", { title: textOf(title) });
    addElement(caption, "span", {}, textOf(title));
    addElement(caption, "small", {}, remark);
    return row;
}

/** @type {(holder: HTMLElement, lane: Lane, readout: Readout) => void} */
function addLane(holder, lane, readout) {
    const bounds = everyColumn(lane.step);
    /** @type {(at: number) => string[]} */
    const describe = (at) => {
        const column = lane.columns.find(([index]) => index === at) || [at, 0];
        const parts = partsOf(column);
        const others = column[1] / 1000 - parts.reduce((sum, { share }) => sum + share, 0);
        const middle = runStart + (at + 0.5) * lane.step;
        const rest = data.pauses.some(([from, to]) => from <= middle && middle < to) ? "paused" : "in no range";
        const shares = [...parts.map(({ name, share }) => ({ label: textOf(name), share })),
            { label: "other", share: others }, { label: rest, share: 1 - column[1] / 1000 }];
        return [`${textOf(lane.title)}, ${columnTimeText(at, lane.step)}`, shares.filter(({ share }) => share >= 0.005)
            .map(({ label, share }) => `${Math.round(100 * share)}% ${label}`).join(" · ")];
    };
    const row = addTitledRow(holder, lane.title, `${shareText(lane.inRanges, runEnd - runStart)} of the run`);
    const chart = new ColumnChart(row, textOf(lane.title), readout, bounds, describe);
    /** @type {Map<string, string[]>} */
    const paths = new Map([...data.top.map(colourOf), "plain"].map((colour) => [colour, []]));
    for (const column of lane.columns) {
        // A moment's work stays visible in a long run.
        const height = Math.max(column[1] / 1000, 0.08);
        const scale = height / (column[1] / 1000);
        let bottom = 0;
        const coloured = partsOf(column).filter(({ name }) => data.top.includes(name));
        for (const { name, share } of coloured.sort((a, b) => data.top.indexOf(a.name) - data.top.indexOf(b.name))) {
            paths.get(colourOf(name))?.push(rectangle(bounds[column[0]], bottom, (bottom = Math.min(height, bottom + scale * share))));
        }
        if (bottom < height) {
            paths.get("plain")?.push(rectangle(bounds[column[0]], bottom, height));
        }
    }
    paths.forEach((pieces, colour) => chart.addPath(`area ${colour}`, pieces));
    chart.addPath("pause", data.pauses.map(([from, to]) => rectangle({ left: shareOfRun(from), right: shareOfRun(to) }, 0, 1)));
}

/** @type {(value: number) => string} */
const counterText = (value) => (Number.isSafeInteger(value) ? value.toLocaleString("en") : figureOf(value, 4));

/** @type {(holder: HTMLElement, counter: Counter, readout: Readout) => void} */
function addCounter(holder, { title, step, columns }, readout) {
    const least = Math.min(...columns.map(([, min]) => min));
    const most = Math.max(...columns.map(([, , max]) => max));
    // Halves, since the range of two finite values may not be finite.
    /** @type {(value: number) => number} */
    const height = (value) => (most > least ? 0.06 + 0.88 * ((value / 2 - least / 2) / (most / 2 - least / 2) || 0) : 0.5);
    /** @type {(min: number, max: number) => string} */
    const rangeText = (min, max) => counterText(min) + (max > min ? ` to ${counterText(max)}` : "");
    /** @type {(at: number) => string[]} */
    const describe = (at) => {
        const [index, min, max, last] = columns.filter(([other]) => other <= at).pop() || [];
        return [`${textOf(title)}, ${columnTimeText(at, step)}`,
            index === undefined ? "no value yet" : index === at ? rangeText(min, max) : `still ${counterText(last)}`];
    };
    const bounds = everyColumn(step);
    const row = addTitledRow(holder, title, rangeText(least, most));
    row.classList.add("counter");
    const chart = new ColumnChart(row, textOf(title), readout, bounds, describe);
    chart.addPath("band", columns.map(([index, min, max]) => rectangle(bounds[index], height(min), height(max))));
    chart.addPath("line", [...columns.map(([index, , , last], at) =>
        `${at > 0 ? `H${1000 * bounds[index].left}V` : `M${1000 * bounds[index].left} `}${100 - 100 * height(last)}`), "H1000"]);
}

/** @returns {void} */
function drawRun() {
    const holder = byId("lanes");
    const showsAll = viewText("threads") === "all";
    holder.replaceChildren();
    const legend = addElement(holder, "ul", { class: "legend" });
    const drawn = new Set(data.lanes.flatMap((lane) => (showsAll || lane.isMain ? lane.columns.flatMap(partsOf) : [])).map(({ name }) => name));
    data.top.filter((name) => drawn.has(name)).forEach((name) =>
        addElement(legend, "li", { class: `swatch ${colourOf(name)}`, title: textOf(name) }, shortTextOf(name, innerWidth < 640 ? 18 : 30)));
    if ([...drawn].some((name) => !data.top.includes(name))) {
        addElement(legend, "li", { class: "swatch plain" }, "other");
    }
    if (data.lanes.some((lane) => !lane.isMain)) {
        const label = showsAll ? "Show only the busiest threads" : `Show all ${counted(data.lanes.length, "thread")}`;
        addElement(addElement(holder, "p"), "button", { id: "all-threads" }, label).onclick = () => {
            changeView({ threads: showsAll ? "" : "all" });
            byId("all-threads").focus();
        };
    }
    const rows = addElement(holder, "div");
    const readout = new Readout(holder);
    readout.show(["", "Point at a chart, touch it, or use the arrow keys on it, to read any moment."]);
    holder.classList.toggle("few", data.lanes.length <= 4);
    addTimeAxis(addElement(rows, "div", { class: "lane" }), runStart, runEnd);
    data.lanes.filter((lane) => showsAll || lane.isMain).forEach((lane) => addLane(rows, lane, readout));
    data.counters.forEach((counter) => addCounter(rows, counter, readout));
}
