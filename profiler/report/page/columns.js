// A chart that stretches to its holder, and reads any of its columns out by pointer, touch or keys.
// Its SVG runs from 0 to 1000 across, and from 100 at the bottom to 0 at the top.

/**
 * The bounds of a column, as shares of the chart's width.
 * @typedef {{left: number, right: number}} Bounds
 *
 * @typedef {{share: number, label: string}} Tick
 */

class ColumnChart {
    /**
     * @param {HTMLElement} holder
     * @param {string} label
     * @param {Readout} readout
     * @param {Bounds[]} columns At least one, from left to right.
     * @param {(column: number) => string[]} describe
     */
    constructor(holder, label, readout, columns, describe) {
        this.readout = readout;
        this.columns = columns;
        this.describe = describe;
        this.chosen = 0;
        this.element = addElement(holder, "div", { class: "plot" });
        this.svg = addElement(this.element, "svg", {
            viewBox: "0 0 1000 100", preserveAspectRatio: "none", tabindex: 0, role: "slider", "aria-label": label,
            "aria-valuemin": 0, "aria-valuemax": columns.length - 1, "aria-valuenow": 0,
        });
        this.cursor = addElement(this.element, "i", { class: "cursor" });
        this.svg.onpointerdown = this.svg.onpointermove = (event) => this.point(event);
        this.svg.onfocus = () => this.choose(this.chosen);
        stepByKeys(this.svg, (places) => this.choose(this.chosen + places));
    }

    /**
     * @param {string} classes
     * @param {string[]} pieces
     */
    addPath(classes, pieces) {
        if (pieces.length > 0) {
            addElement(this.svg, "path", { class: classes, d: pieces.join("") });
        }
    }

    /** @param {Tick[]} ticks Each share is from the bottom. */
    addValueAxis(ticks) {
        this.addPath("grid", ticks.map(({ share }) => `M0 ${100 - 100 * share}H1000`));
        ticks.forEach(({ share, label }) => addElement(this.element, "span", { class: "value", style: `bottom:${percentOf(share)}` }, label));
    }

    /** @param {number} column */
    choose(column) {
        this.chosen = Math.max(0, Math.min(this.columns.length - 1, column));
        const { left, right } = this.columns[this.chosen];
        all(".cursor.shown").forEach((cursor) => cursor.classList.remove("shown"));
        this.cursor.classList.add("shown");
        this.cursor.style.left = percentOf((left + right) / 2);
        const lines = this.describe(this.chosen);
        this.readout.show(lines);
        this.svg.setAttribute("aria-valuenow", String(this.chosen));
        this.svg.setAttribute("aria-valuetext", lines.join(": "));
    }

    /** @param {PointerEvent} event */
    point(event) {
        const box = this.svg.getBoundingClientRect();
        const share = (event.clientX - box.left) / box.width;
        const distances = this.columns.map(({ left, right }) => Math.max(left - share, share - right));
        this.choose(distances.indexOf(Math.min(...distances)));
    }
}

/**
 * A piece of a path. `bottom` and `top` are shares of the chart's height.
 * @type {(column: Bounds, bottom: number, top: number) => string}
 */
const rectangle = ({ left, right }, bottom, top) =>
    `M${(1000 * left).toFixed(2)} ${(100 - 100 * bottom).toFixed(1)}V${(100 - 100 * top).toFixed(1)}H${(1000 * right).toFixed(2)}V${(100 - 100 * bottom).toFixed(1)}z`;

/**
 * Labels the ticks under a chart. One that would overlap the one before goes without.
 * @type {(holder: HTMLElement, ticks: Tick[]) => void}
 */
function addAxis(holder, ticks) {
    const letterWidth = 6.5;
    const axis = addElement(holder, "div", { class: "axis", "aria-hidden": "true" });
    const width = axis.clientWidth;
    let free = 0;
    for (const { share, label } of ticks) {
        const end = share * width + letterWidth * label.length + 8;
        if (share * width >= free && end <= width + 12) {
            addElement(axis, "span", { style: `left:${percentOf(share)}` }, label);
            free = end;
        }
    }
}

/** @type {(holder: HTMLElement, from: number, to: number) => void} */
function addTimeAxis(holder, from, to) {
    const [size, unit] = unitFor(to);
    const ticks = evenTicks(from, Math.max(to, from + 10), holder.clientWidth < 600 ? 5 : 10);
    addAxis(holder, ticks.map((tick) => ({ share: (tick - from) / Math.max(1, to - from), label: `${figureOf(tick / size, 12)} ${unit}` })));
}

const [runStart, runEnd] = data.run;

/** @type {(time: number) => number} */
const shareOfRun = (time) => Math.max(0, Math.min(1, (time - runStart) / (runEnd - runStart)));

/** @type {(column: number, step: number) => Bounds} */
const boundsInRun = (column, step) => ({ left: shareOfRun(runStart + column * step), right: shareOfRun(runStart + (column + 1) * step) });

/**
 * When a column of the run begins and ends, in just enough digits to tell the two apart.
 * @type {(column: number, step: number) => string}
 */
function columnTimeText(column, step) {
    const [size, unit] = unitFor(runEnd);
    const decimals = Math.max(0, Math.ceil(-Math.log10(step / size)) + 1);
    const [from, to] = [column, column + 1].map((at) => (Math.min(runEnd, runStart + at * step) / size).toFixed(decimals));
    return `${from} to ${to} ${unit}`;
}
