// The history as graph_data.cpp writes it, and the loading of each series' values.

/**
 * A series' `rank` orders the graphs. `changedOn` has the nights on which it changed.
 * @typedef {{file: string, name: string, measure: string, rank: number, changedOn: number[]}} Series
 *
 * What one machine measured. Each step is a night's distance from the one before. `plains` has the
 * values in their own unit, if `values` are ratios.
 * @typedef {{machine: number, steps: number[], values: number[], lows: number[], highs: number[],
 *            plains: number[]}} StoredLine
 * @typedef {StoredLine & {nights: number[]}} Line
 * @typedef {{night: number, standing: string, label: string}} Mark
 *
 * Changes in a value under `knee` are judged as shares of `knee`.
 * @typedef {{file: string, unit: string, plainUnit: string, knee: number, marks: Mark[]}} ValueFacts
 * @typedef {ValueFacts & {lines: StoredLine[]}} StoredValues
 * @typedef {ValueFacts & {lines: Line[]}} Values
 */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * A night is its day and its commit. A spell is a machine, and the first and last night on which
 * it was not itself.
 * @type {{nights: [string, string][], machines: string[], spells: [number, number, number][],
 *         series: [string, string, string, number, number[]][]}}
 */
const index = JSON.parse(byId("index").textContent || "");

/** @type {Series[]} */
const allSeries = index.series.map(([file, name, measure, rank, changedOn]) =>
    ({ file, name, measure, rank, changedOn }));

/** @type {Map<string, Values>} */
const receivedValues = new Map();

/**
 * Each file of values calls this.
 * @type {(stored: StoredValues) => void}
 */
function receiveValues(stored) {
    const lines = stored.lines.map((line) => {
        let night = 0;
        return { ...line, nights: line.steps.map((step) => (night += step)) };
    });
    receivedValues.set(stored.file, { ...stored, lines });
}

JSON.parse(byId("values").textContent || "").forEach(receiveValues);

/** @type {(series: Series) => Promise<Values>} */
async function loadValues(series) {
    if (!receivedValues.has(series.file)) {
        await new Promise((resolve) => {
            const script = document.createElement("script");
            script.src = `values/${series.file}.js`;
            script.onload = script.onerror = resolve;
            document.head.append(script);
        });
    }
    const values = receivedValues.get(series.file);
    if (!values) {
        throw new Error(`values/${series.file}.js did not load. Keep that folder beside this page.`);
    }
    return values;
}
