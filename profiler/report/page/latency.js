// The lengths of one name's calls: over the run, and as a histogram.

/**
 * A logarithmic scale that holds both values with a margin. Its ticks are round, and at most about `most`.
 * @type {(least: number, greatest: number, most: number, labelOf: (value: number) => string) =>
 *        {share: (value: number) => number, ticks: Tick[]}}
 */
function logarithmicScale(least, greatest, most, labelOf) {
    /** @type {(value: number) => number} */
    const place = (value) => Math.log10(Math.max(value, 0.5));
    const margin = Math.max(0.06 * (place(greatest) - place(least)), 0.25);
    const [low, high] = [place(least) - margin, place(greatest) + margin];
    /** @type {(value: number) => number} */
    const share = (value) => (place(value) - low) / (high - low);
    const stride = Math.ceil((high - low) / most);
    const ticks = Array.from({ length: 19 }, (_, power) => power).filter((power) => power % stride === 0)
        .flatMap((power) => (3 * (high - low) <= most ? [1, 2, 5] : [1]).map((digit) => digit * 10 ** power))
        .map((value) => ({ share: share(value), label: labelOf(value) }));
    return { share, ticks: ticks.filter((tick) => tick.share >= 0 && tick.share <= 1) };
}

/** @type {(nanoseconds: number) => string} */
function roundTimeText(nanoseconds) {
    const [size, unit] = unitFor(nanoseconds);
    return `${figureOf(nanoseconds / size, 3)} ${unit}`;
}

/** @type {(holder: HTMLElement, name: number) => void} */
function addLatencyChart(holder, name) {
    const { step, columns, slowest } = data.calls[name];
    const figure = addElement(holder, "figure", { id: "latency" });
    const caption = addElement(figure, "figcaption", {}, "Latency over the run");
    const body = addElement(figure, "div");
    const bounds = columns.map(([index]) => boundsInRun(index, step));
    const chart = new ColumnChart(body, "Latency over the run", new Readout(figure), bounds, (at) => {
        const [index, calls, median, p99, max] = columns[at];
        return [`${counted(calls, "call")} from ${columnTimeText(index, step)}`,
            calls > 1 ? `median about ${timeText(median)} · p99 about ${timeText(p99)} · longest ${timeText(max)}` : timeText(max)];
    });
    const scale = logarithmicScale(Math.min(...columns.map(([, , median]) => median)), slowest[0].duration, 6, roundTimeText);
    chart.addValueAxis(scale.ticks);
    // Lines would only zigzag between calls that come now and then.
    const isDense = columns.length > 0.7 * (columns[columns.length - 1][0] - columns[0][0]);
    const legend = addElement(caption, "ul", { class: "legend" });
    for (const { label, style, at } of [{ label: "longest", style: "l4", at: 4 }, { label: "p99", style: "l1 d4", at: 3 }, { label: "median", style: "l0 heavy", at: 2 }]) {
        const key = addElement(legend, "li");
        addLineKey(key, style);
        key.append(label);
        const points = columns.map((column, place) => `${500 * (bounds[place].left + bounds[place].right)} ${100 - 100 * scale.share(column[at])}`);
        /** @type {(place: number) => boolean} */
        const follows = (place) => isDense && place > 0 && place < columns.length && columns[place][0] === columns[place - 1][0] + 1;
        chart.addPath(`line ${style}`, points.map((point, place) => (follows(place) ? "L" : "M") + point));
        chart.addPath(`line point ${style}`, points.filter((_, place) => !follows(place) && !follows(place + 1)).map((point) => `M${point}h0.01`));
    }
    slowest.forEach(({ start, duration }, call) => {
        const { left, right } = boundsInRun(Math.floor((start - runStart) / step), step);
        // The table has the same links, for the keyboard.
        linkToCalls(addElement(chart.element, "a", {
            class: "slow", tabindex: -1, "aria-label": `The call of ${timeText(duration)}`, title: timeText(duration),
            style: `left:${percentOf((left + right) / 2)};bottom:${percentOf(scale.share(duration))}`,
        }), name, call);
    });
    addTimeAxis(body, runStart, runEnd);
    chart.choose(columns.findIndex(([, , , , max]) => max === slowest[0].duration));
}

/** @type {(holder: HTMLElement, name: number) => void} */
function addHistogram(holder, name) {
    const { bins } = data.calls[name];
    const figure = addElement(holder, "figure", { id: "histogram" });
    addElement(addElement(figure, "figcaption", {}, "Calls by length"), "small", {}, "Both scales are logarithmic.");
    const body = addElement(figure, "div");
    const counts = bins.map(([, , calls]) => calls);
    const allCalls = counts.reduce((sum, calls) => sum + calls);
    const lengths = logarithmicScale(bins[0][0], bins[bins.length - 1][1], 9, roundTimeText);
    const heights = logarithmicScale(1, Math.max(...counts), 5, (calls) => calls.toLocaleString("en", { notation: "compact" }));
    const bounds = bins.map(([from, to]) => ({ left: lengths.share(from), right: lengths.share(to) }));
    const chart = new ColumnChart(body, "Calls by length", new Readout(figure), bounds, (at) => {
        const longer = counts.slice(at + 1).reduce((sum, calls) => sum + calls, 0);
        return [`${counted(counts[at], "call")} of ${timeText(bins[at][0])} to ${timeText(bins[at][1])}`,
            `${shareText(counts[at], allCalls)} of the calls · ${longer.toLocaleString("en")} took longer`];
    });
    chart.addValueAxis(heights.ticks);
    chart.addPath("bars", bounds.map((column, at) => rectangle(column, 0, heights.share(counts[at]))));
    addAxis(body, lengths.ticks);
    chart.choose(counts.indexOf(Math.max(...counts)));
}
