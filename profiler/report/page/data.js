// The profile as page_data.cpp writes it, and how its figures and names are shown.
// Times are nanoseconds. Every `name` and `title` is an index of `data.names`.

/**
 * A frame's calls, self time and total time on one side. A single profile adds the total's part off
 * the CPU, and if it was sampled the total's error.
 * @typedef {number[]} StoredFigures
 *
 * A name, the parent's index, and the kind: 0 for a range, 1 for a native function, and 2 for
 * several small frames. A difference has two sides.
 * @typedef {[number, number, number, ...StoredFigures[]]} StoredFrame
 *
 * A chart over the run has columns of `step` ns, and lists only those with something in them, each
 * led by its index. A lane's column goes on with the thousandths of it that are in ranges, and then
 * pairs of a name and its thousandths. A counter's has the least, greatest and last value.
 * @typedef {{title: number, isMain: boolean, step: number, inRanges: number, columns: number[][]}} Lane
 * @typedef {{title: number, step: number, columns: number[][]}} Counter
 *
 * `length` is as the clock read it, and `duration` as it is reported. A row has the blocks of one
 * depth: a name, a start within the call and a length. A block of several calls adds their number,
 * the time in them, and 1 if their names differ.
 * @typedef {{start: number, length: number, duration: number, lacksDeeperCalls: boolean, rows: number[][][]}} SlowCall
 *
 * A column has its calls, median, 99th percentile and maximum. A bin has its bounds and its calls.
 * @typedef {{name: number, step: number, columns: number[][], bins: number[][], slowest: SlowCall[]}} NameCalls
 */

/**
 * `top` has the names that get a colour. `rows` has the name and self time of each row of the table.
 * @type {{names: string[], top: number[], rows: number[][], isDifference: boolean, frames: StoredFrame[],
 *         run: number[], pauses: number[][], lanes: Lane[], counters: Counter[], calls: NameCalls[]}}
 */
const data = JSON.parse(byId("data").textContent || "");

/** @type {(name: number) => string} */
const textOf = (name) => data.names[name] || "(unnamed)";

/**
 * Cuts the middle out, since long names often differ only at one end.
 * @type {(name: number, most: number) => string}
 */
function shortTextOf(name, most) {
    const letters = [...textOf(name)];
    const tail = Math.floor(most / 3);
    return letters.length > most ? `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}` : textOf(name);
}

/**
 * The class that gives a name its colour, which is the same all over the page. l5 is grey.
 * @type {(name: number) => string}
 */
function colourOf(name) {
    const rank = data.top.indexOf(name);
    return rank < 0 ? "plain" : `l${rank < 5 ? rank : rank + 1}`;
}

/** @type {(nanoseconds: number) => [number, string]} */
function unitFor(nanoseconds) {
    const power = Math.min(3, Math.floor(Math.log10(Math.max(1, Number(Math.abs(nanoseconds).toPrecision(3)))) / 3));
    return [1000 ** power, ["ns", "µs", "ms", "s"][power]];
}

/**
 * Three significant digits, as in the tables.
 * @type {(nanoseconds: number) => string}
 */
function timeText(nanoseconds) {
    const [size, unit] = unitFor(nanoseconds);
    const figure = nanoseconds / size;
    return `${size > 1 && Math.abs(figure) < 100 ? figure.toPrecision(3) : figureOf(figure, 3)} ${unit}`;
}

/** @type {(part: number, whole: number) => string} */
function shareText(part, whole) {
    const percent = whole > 0 ? 100 * part / whole : 0;
    return percent > 0 && percent < 0.05 ? "under 0.1%" : `${percent.toFixed(percent < 99.95 ? 1 : 0)}%`;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(share: number) => string} */
const percentOf = (share) => `${(100 * share).toFixed(3)}%`;
