// Draws a graph at its real width, and reads any night of it out by pointer, touch or keys.

/**
 * `style` chooses a line's colour and dashes.
 * @typedef {{label: string, style: number, line: Line, facts: ValueFacts}} Trace
 *
 * `machine` is named in the readout, unless the traces' labels are machines. Nights before
 * `firstNight` are not drawn. `isRanked` lists the traces from the cheapest up.
 * @typedef {{title: string, traces: Trace[], marks: Mark[], machine: string, firstNight: number,
 *            isRanked: boolean, height: number}} Plot
 */

/**
 * As line_key() in machine_markup.cpp.
 * @type {(style: number) => string}
 */
const lineClass = (style) => `l${style % 12} d${style % 5}`;

const labelHeight = 15;

class Chart {
    /**
     * @param {HTMLElement} holder Its children are replaced.
     * @param {Plot} plot
     */
    constructor(holder, plot) {
        this.plot = plot;
        /** The indices that each trace has among the nights that are drawn. */
        this.drawn = plot.traces.map(({ line }) => line.nights.flatMap((night, at) => (night >= plot.firstNight ? [at] : [])));
        this.nights = [...new Set(plot.traces.flatMap(({ line }) => line.nights))]
            .filter((night) => night >= plot.firstNight).sort((a, b) => a - b);
        this.chosen = this.nights.length - 1;
        this.left = 58;
        this.right = holder.clientWidth - 10;
        this.marks = plot.traces.map(({ line }) =>
            plot.marks.filter(({ machine, night }) => machine === line.machine && night >= plot.firstNight));
        // Each machine that has marks has a row for their labels.
        const moreRows = Math.max(0, this.marks.filter((marks) => marks.length > 0).length - 1);
        const height = plot.height + moreRows * labelHeight;
        this.top = 22 + moreRows * labelHeight;
        this.bottom = height - 22;
        this.holder = holder;
        holder.replaceChildren();
        this.svg = addElement(holder, "svg", {
            width: holder.clientWidth, height, tabindex: 0, role: "slider", "aria-label": plot.title,
            "aria-valuemin": 0, "aria-valuemax": this.nights.length - 1,
        });
        this.scale = scaleFor(plot.traces.map(({ line }, trace) => this.drawn[trace].map((at) => line.values[at])),
            plot.traces[0].facts.knee);

        this.drawGround();
        let row = 0;
        plot.traces.forEach((trace, at) => {
            this.drawTrace(trace, this.drawn[at], this.marks[at]);
            this.drawMarks(trace, this.marks[at], this.marks[at].length > 0 ? row++ : 0);
        });
        this.cursor = addElement(this.svg, "g", { class: "cursor" });

        const readout = addElement(holder, "div", { class: "readout" });
        const bar = addElement(readout, "p");
        this.when = addElement(bar, "span");
        addElement(bar, "button", { "aria-label": "The night before", tabindex: -1 }, "‹").onclick = () => this.step(-1);
        addElement(bar, "button", { "aria-label": "The night after", tabindex: -1 }, "›").onclick = () => this.step(1);
        this.list = addElement(readout, "ul");
        this.figures = plot.traces.map((trace) => {
            const item = addElement(this.list, "li");
            addLineKey(item, lineClass(trace.style));
            addElement(item, "span", {}, trace.label);
            return addElement(item, "b");
        });
        /** Where the pointer last went down. */
        this.pressedAt = 0;
        this.svg.onpointerup = () => this.bringIntoSight();
        // A pointer's focus must not scroll, since the press may be the start of a swipe.
        this.svg.onfocus = () => requestAnimationFrame(() => this.svg.matches(":focus-visible") && this.bringIntoSight());
        this.svg.onpointerdown = this.svg.onpointermove = (event) => this.point(event);
        stepByKeys(this.svg, (nights) => this.step(nights));
        this.choose(this.chosen);
    }

    /** @param {number} night */
    x(night) {
        const span = index.nights.length - 1 - this.plot.firstNight;
        const share = span > 0 ? Math.max(0, night - this.plot.firstNight) / span : 0.5;
        return Math.round(10 * (this.left + share * (this.right - this.left))) / 10;
    }

    /**
     * A value that is off the scale is at the edge.
     * @param {number} value
     */
    y(value) {
        const share = Math.max(0, Math.min(1, this.scale.share(value)));
        return Math.round(10 * (this.bottom + share * (this.top - this.bottom))) / 10;
    }

    drawGround() {
        const { firstNight, traces } = this.plot;
        for (const [machine, first, last] of index.spells) {
            if (last >= firstNight && traces.some(({ line }) => line.machine === machine)) {
                addElement(this.svg, "rect", {
                    class: "spell", x: this.x(first) - 1, y: this.top,
                    width: this.x(last) - this.x(first) + 2, height: this.bottom - this.top,
                });
            }
        }
        for (const tick of this.scale.ticks) {
            addElement(this.svg, "path", { class: "grid", d: `M${this.left} ${this.y(tick)}H${this.right}` });
            addElement(this.svg, "text", { class: "end", x: this.left - 6, y: this.y(tick) + 4 },
                figureOf(tick, 4) + traces[0].facts.unit);
        }
        addElement(this.svg, "text", { x: this.left, y: this.bottom + 17 }, index.nights[firstNight][0]);
        addElement(this.svg, "text", { class: "end", x: this.right, y: this.bottom + 17 }, index.nights[index.nights.length - 1][0]);
    }

    /**
     * @param {Trace} trace
     * @param {number[]} drawn
     * @param {Mark[]} marks
     */
    drawTrace({ line, style }, drawn, marks) {
        const group = addElement(this.svg, "g", { class: lineClass(style) });
        /** @type {(values: number[]) => string[]} */
        const points = (values) => drawn.map((at) => `${this.x(line.nights[at])} ${this.y(values[at])}`);
        addElement(group, "path", { class: "band", d: `M${points(line.highs).concat(points(line.lows).reverse()).join(" ")}z` });
        addElement(group, "path", { class: "line", d: `M${points(line.values).join(" ")}` });

        // Another machine's line may be the one that has the culprit's own night.
        const dotted = new Set(marks.map((mark) => line.nights.findIndex((night) => night >= mark.night)));
        dotted.add(line.nights.length - 1);
        for (const at of drawn) {
            const [x, y] = [this.x(line.nights[at]), this.y(line.values[at])];
            const share = this.scale.share(line.values[at]);
            if (share < 0 || share > 1) {
                addElement(group, "path", { class: "off-scale", d: `M${x - 5} ${y}h10l-5 ${share > 1 ? -8 : 8}z` });
            } else if (dotted.has(at)) {
                addElement(group, "circle", { class: "dot", cx: x, cy: y, r: 3 });
            }
        }
    }

    /**
     * The most pressing get a label first, and one that would overlap those goes without. Among
     * several machines, a label begins with a piece of its machine's line.
     * @param {Trace} trace
     * @param {Mark[]} marks
     * @param {number} row
     */
    drawMarks({ label, style }, marks, row) {
        const keyWidth = this.plot.traces.length > 1 ? 22 : 0;
        const labelWidth = 78 + keyWidth;
        const y = 13 + row * labelHeight;
        /** @type {number[]} */
        const labelled = [];
        for (const mark of marks) {
            const group = addElement(this.svg, "g", { class: `mark ${mark.standing}` });
            addElement(group, "title", {}, `${label}: ${mark.label}`);
            addElement(group, "path", { class: "rule", d: `M${this.x(mark.night)} ${this.top - 4}V${this.bottom}` });
            const left = Math.min(this.x(mark.night) - labelWidth / 2, this.right + 10 - labelWidth);
            if (labelled.every((other) => Math.abs(other - left) >= labelWidth)) {
                labelled.push(left);
                addElement(group, "text", { class: "middle", x: left + (labelWidth + keyWidth) / 2, y }, mark.label);
                if (keyWidth > 0) {
                    addElement(group, "path", { class: `line ${lineClass(style)}`, d: `M${left + 5} ${y - 4}h${keyWidth - 4}` });
                }
            }
        }
    }

    /** @param {number} place Among `this.nights`. */
    choose(place) {
        this.chosen = Math.max(0, Math.min(this.nights.length - 1, place));
        const night = this.nights[this.chosen];
        const when = [...index.nights[night], this.plot.machine].filter(Boolean).join(" · ");
        const spoken = [when];
        this.when.textContent = when;
        this.cursor.replaceChildren();
        addElement(this.cursor, "path", { d: `M${this.x(night)} ${this.top}V${this.bottom}` });
        const readings = this.plot.traces.map((trace, number) => {
            const at = trace.line.nights.indexOf(night);
            return { ...trace, at, cost: at >= 0 ? trace.line.values[at] : Number.MAX_VALUE, figure: this.figures[number] };
        });
        if (this.plot.isRanked) {
            readings.sort((a, b) => a.cost - b.cost);
        }
        for (const { label, line, facts, style, at, figure } of readings) {
            let text = "no run";
            if (at >= 0) {
                const share = this.scale.share(line.values[at]);
                text = figureOf(line.values[at], 3) + facts.unit +
                    (line.plains.length > 0 ? `, ${figureOf(line.plains[at], 3)}${facts.plainUnit}` : "") +
                    (share < 0 || share > 1 ? ", off the scale" : "");
                spoken.push(`${label}: ${text}`);
                addElement(this.cursor, "circle", { class: lineClass(style), cx: this.x(night), cy: this.y(line.values[at]), r: 4.5 });
            }
            figure.textContent = text;
            this.list.append(/** @type {HTMLElement} */ (figure.parentElement));
        }
        this.svg.setAttribute("aria-valuenow", String(this.chosen));
        this.svg.setAttribute("aria-valuetext", spoken.join("; "));
    }

    /** Scrolls no further than the values need. If the graph fits on the screen too, it shows both. */
    bringIntoSight() {
        this.holder.scrollIntoView({ block: "nearest" });
        this.list.scrollIntoView({ block: "nearest" });
    }

    /** @param {number} nights */
    step(nights) {
        this.choose(this.chosen + nights);
        this.bringIntoSight();
    }

    /** @param {PointerEvent} event */
    point(event) {
        const leastDrag = 24;
        const x = event.clientX - this.svg.getBoundingClientRect().left;
        const distances = this.nights.map((night) => Math.abs(this.x(night) - x));
        this.choose(distances.lastIndexOf(distances.reduce((a, b) => Math.min(a, b))));
        if (event.type === "pointerdown") {
            this.pressedAt = x;
        } else if (event.pointerType === "touch" && Math.abs(x - this.pressedAt) > leastDrag) {
            this.bringIntoSight();
        }
    }
}
