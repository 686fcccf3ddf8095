// The flame graph: callers above, and what they call below.

/**
 * @typedef {{calls: number, self: number, total: number, offCpu?: number, error?: number}} Figures
 * @typedef {{index: number, name: number, parent: number, isFunction: boolean, isMerged: boolean,
 *            sides: Figures[], width: number, children: Frame[]}} Frame
 */

/** @type {Frame[]} */
const allFrames = data.frames.map(([name, parent, kind, ...stored], index) => {
    const sides = stored.map(([calls, self, total, offCpu, error]) => ({ calls, self, total, offCpu, error }));
    const width = sides.reduce((sum, side) => sum + side.total, 0);
    return { index, name, parent, isFunction: kind === 1, isMerged: kind === 2, sides, width, children: [] };
});
allFrames.slice(1).forEach((frame) => allFrames[frame.parent].children.push(frame));

/** @type {(frame: Frame, found: boolean[] | null) => boolean} */
const isFound = (frame, found) => found !== null && frame.index > 0 && !frame.isMerged && found[frame.name];

/** @type {(before: number, after: number) => string} */
function changeText(before, after) {
    if (before === 0 || after === 0) {
        return before === after ? "no change" : before === 0 ? "new" : "vanished";
    }
    const percent = 100 * (after / before - 1);
    return `${percent < 0 ? "" : "+"}${percent.toFixed(Math.abs(percent) < 100 ? 1 : 0)}%`;
}

/** @type {(frame: Frame) => string[]} */
function describeFrame(frame) {
    const [own, after] = frame.sides;
    const hasSelf = frame.index > 0 && !frame.isMerged;
    const hasCalls = hasSelf && !frame.isFunction;
    /** @type {(key: "total" | "self") => string} */
    const change = (key) => `${key} ${timeText(own[key])} → ${timeText(after[key])} (${changeText(own[key], after[key])})`;
    const parts = after
        ? [change("total"), hasSelf && change("self"), hasCalls && `${own.calls.toLocaleString("en")} → ${counted(after.calls, "call")}`]
        : [`total ${timeText(own.total)}${own.error ? ` ± ${timeText(own.error)}` : ""} (${shareText(own.total, allFrames[0].width)})`,
            hasSelf && `self ${timeText(own.self)}`, hasCalls && counted(own.calls, "call"),
            own.offCpu && own.offCpu > own.total / 100 && `${shareText(own.offCpu, own.total)} off the CPU`];
    return [textOf(frame.name), parts.filter(Boolean).join(" · ")];
}

/** @type {(frame: Frame, found: boolean[] | null) => Omit<Box, "row" | "left" | "width">} */
function boxOfFrame(frame, found) {
    const [before, after] = frame.sides;
    const isSlower = after && after.total > before.total;
    const colour = after ? (isSlower ? "slower" : "faster") : frame.index > 0 ? colourOf(frame.name) : "plain";
    const match = !found ? "" : isFound(frame, found) ? "match" : "no-match";
    return {
        label: (after ? `${changeText(before.total, after.total)} ` : "") + textOf(frame.name),
        classes: `${colour} ${match}${frame.isFunction ? " function" : ""}`,
        // A frame that has doubled or halved has the full colour.
        strength: after ? Math.min(1, 3 * Math.abs(after.total - before.total) / frame.width) : 1,
        describe: () => describeFrame(frame),
        open: () => changeView({ zoom: frame.index || "" }),
    };
}

/**
 * One box for siblings that are too narrow to draw. It leads to the widest that the search finds, or else the widest.
 * @type {(frames: Frame[], found: boolean[] | null) => Omit<Box, "row" | "left" | "width">}
 */
function boxOfNarrowFrames(frames, found) {
    const match = frames.find((frame) => isFound(frame, found));
    const label = counted(frames.length, "narrow frame");
    const totals = frames[0].sides.map((_, side) => timeText(frames.reduce((sum, frame) => sum + frame.sides[side].total, 0)));
    return {
        label, classes: `plain narrow ${!found ? "" : match ? "match" : "no-match"}`,
        describe: () => [label, `total ${totals.join(" → ")} · the widest is ${textOf(frames[0].name)}`],
        open: () => changeView({ zoom: (match || frames[0]).index }),
    };
}

/**
 * The root and the nearest callers of a frame, each across the whole chart.
 * @type {(zoomed: Frame, found: boolean[] | null) => Box[]}
 */
function boxesOfCallers(zoomed, found) {
    const mostCallers = 10;
    const callers = [];
    for (let frame = zoomed; frame.index > 0; frame = allFrames[frame.parent]) {
        callers.push(allFrames[frame.parent]);
    }
    const boxes = callers.reverse().map((frame) => boxOfFrame(frame, found));
    const hidden = boxes.length - mostCallers;
    if (hidden > 1) {
        const label = `… ${counted(hidden, "more caller")}`;
        boxes.splice(1, hidden, { ...boxes[hidden], label, classes: "plain", describe: () => [label, "Zoom here to see them."] });
    }
    return boxes.map((box, row) => ({ ...box, row, left: 0, width: 1, classes: `${box.classes} caller` }));
}

class FlameGraph {
    constructor() {
        this.chart = new BoxChart(byId("frames"), "Flame graph");
        /**
         * The frames that the search finds, the widest first.
         * @type {Frame[]}
         */
        this.matches = [];
        /** @type {(frame: Frame) => number} */
        const heat = ({ sides: [own, after] }) => (after ? Math.abs(after.self - own.self) : own.self);
        const hottest = allFrames.reduce((most, frame) => (heat(frame) > heat(most) ? frame : most));
        byId("hottest").textContent = data.isDifference ? "Most changed path" : "Hottest path";
        byId("hottest").onclick = () => changeView({ zoom: hottest.index || "" });
        byId("whole").onclick = () => changeView({ zoom: "" });
        byId("next-match").onclick = () => this.zoomToNextMatch();
        this.chart.element.addEventListener("keydown", (event) => {
            if (event.key === "Escape") {
                changeView({ zoom: this.zoomed().parent || "" });
            }
        });
    }

    zoomed() {
        return allFrames[Math.max(0, viewIndex("zoom", allFrames))];
    }

    zoomToNextMatch() {
        if (this.matches.length > 0) {
            changeView({ zoom: this.matches[(this.matches.indexOf(this.zoomed()) + 1) % this.matches.length].index });
            byId("flame").scrollIntoView({ block: "nearest" });
        }
    }

    /** @param {boolean[] | null} found */
    countMatches(found) {
        this.matches = allFrames.filter((frame) => isFound(frame, found));
        // A match inside another adds no time.
        const isInMatch = [false];
        const totals = allFrames[0].sides.map(() => 0);
        for (const frame of found ? allFrames.slice(1) : []) {
            isInMatch[frame.index] = isInMatch[frame.parent] || isFound(frame, found);
            if (isInMatch[frame.index] && !isInMatch[frame.parent]) {
                frame.sides.forEach((side, at) => (totals[at] += side.total));
            }
        }
        const time = data.isDifference ? totals.map(timeText).join(" → ") : `${timeText(totals[0])} (${shareText(totals[0], allFrames[0].width)})`;
        const small = allFrames.some((frame) => frame.isMerged) ? " The smallest frames are merged, and not searched." : "";
        byId("matches").textContent = !found ? ""
            : (this.matches.length > 0 ? `Found in ${counted(this.matches.length, "frame")}: ${time}.` : "Found in no frame.") + small;
        byId("next-match").hidden = this.matches.length === 0;
    }

    draw() {
        const mostRows = 28;
        const found = foundNames();
        this.countMatches(found);
        const zoomed = this.zoomed();
        const boxes = boxesOfCallers(zoomed, found);
        const firstRow = boxes.length;
        const leastWidth = 2 / this.chart.element.clientWidth;
        /** @type {(frame: Frame, row: number, left: number, width: number) => void} */
        const add = (frame, row, left, width) => {
            const box = boxOfFrame(frame, found);
            const isCut = row === firstRow + mostRows && frame.children.length > 0;
            boxes.push({ ...box, row, left, width, label: isCut ? `▾ ${box.label}: zoom for the calls below` : box.label });
            const children = isCut ? [] : frame.children;
            const narrow = children.filter((child) => child.width / zoomed.width < leastWidth);
            for (const child of children.filter((each) => each.width / zoomed.width >= leastWidth)) {
                add(child, row + 1, left, child.width / zoomed.width);
                left += child.width / zoomed.width;
            }
            // A gap in their place would look like self time.
            const rest = narrow.reduce((sum, child) => sum + child.width / zoomed.width, 0);
            if (rest >= leastWidth) {
                boxes.push({ ...boxOfNarrowFrames(narrow, found), row: row + 1, left, width: rest });
            }
        };
        add(zoomed, firstRow, 0, 1);
        // A thin, deep stack would leave most of the chart empty. A zoom on it shows the rest.
        const lastRow = 2 + boxes.reduce((last, box) => (box.width >= 10 * leastWidth ? Math.max(last, box.row) : last), firstRow);
        this.chart.draw(boxes.filter((box) => box.row <= lastRow), firstRow);
        byId("whole").setAttribute("aria-disabled", String(zoomed.index === 0));
    }
}
