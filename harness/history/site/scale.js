// Chooses the vertical scale of a graph.

/**
 * `share` gives 0 for a value at the bottom of the graph and 1 for one at the top.
 * @typedef {{share: (value: number) => number, ticks: number[]}} Scale
 */

/** @type {(values: number[]) => number} */
const medianOf = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * Levels what lasts under three nights.
 * @type {(values: number[]) => number[]}
 */
const lastingPart = (values) => values.length < 5 ? values : values.map((_, at) => {
    const first = Math.max(0, Math.min(at - 2, values.length - 5));
    return medianOf(values.slice(first, first + 5));
});

/**
 * It holds every level that lasted, and the ordinary noise about them. A wild night is left off the
 * scale, or it would flatten all the others. Levels far apart get a logarithmic scale, which is
 * even below `knee`.
 * @type {(lines: number[][], knee: number) => Scale}
 */
function scaleFor(lines, knee) {
    const levels = lines.flatMap(lastingPart);
    const least = levels.reduce((a, b) => Math.min(a, b));
    const most = levels.reduce((a, b) => Math.max(a, b));
    const isLogarithmic = most > 6 * Math.max(least, knee);
    /** @type {(value: number) => number} */
    const place = (value) => (isLogarithmic ? Math.asinh(value / knee) : value);

    // A steady series should look steady, and not have its noise blown up to fill the graph.
    const reach = Math.max((place(most) - place(least)) / 3, isLogarithmic ? 0 : 0.2 * Math.max(Math.abs(most), knee));
    const near = lines.flat().map(place).filter((at) => at >= place(least) - reach && at <= place(most) + reach);
    const low = near.reduce((a, b) => Math.min(a, b)) - reach / 4;
    const high = near.reduce((a, b) => Math.max(a, b)) + reach / 4;
    /** @type {(value: number) => number} */
    const share = (value) => (place(value) - low) / (high - low);

    const decade = 10 ** Math.floor(Math.log10(most) + 1);
    const ticks = !isLogarithmic ? evenTicks(low, high) : Array.from({ length: 24 }, (_, count) => decade / 10 ** count)
        .flatMap((power) => (high - low > 6 ? [power] : [power, power / 2, power / 5]))
        .filter((tick) => tick >= knee).concat(0);
    return { share, ticks: ticks.filter((tick) => share(tick) >= 0 && share(tick) <= 1) };
}
