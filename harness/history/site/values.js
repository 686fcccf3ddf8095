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
 * @typedef {{machine: number, night: number, standing: string, label: string}} Mark
 *
 * Changes in a value under `knee` are judged as shares of `knee`.
 * @typedef {{file: string, unit: string, plainUnit: string, knee: number, marks: Mark[]}} ValueFacts
 * @typedef {ValueFacts & {lines: StoredLine[]}} StoredValues
 * @typedef {ValueFacts & {lines: Line[]}} Values
 */

/**
 * A night is its day and its commit. A spell is a machine, and the first and last night on which
 * it was not itself. Values refer to nights and machines by number, so they fit only the index of
 * their own `edition`.
 * @type {{edition: string, nights: [string, string][], machines: string[],
 *         spells: [number, number, number][], series: [string, string, string, number, number[]][]}}
 */
const index = JSON.parse(byId("index").textContent || "");

/** @type {Series[]} */
const allSeries = index.series.map(([file, name, measure, rank, changedOn]) =>
    ({ file, name, measure, rank, changedOn }));

/** @type {Map<string, Values>} */
const receivedValues = new Map();

/** @type {(stored: StoredValues) => void} */
function keepValues(stored) {
    const lines = stored.lines.map((line) => {
        let night = 0;
        return { ...line, nights: line.steps.map((step) => (night += step)) };
    });
    receivedValues.set(stored.file, { ...stored, lines });
}

JSON.parse(byId("values").textContent || "").forEach(keepValues);

let isOutOfDate = false;

/**
 * Each file of values calls this.
 * @type {(stored: StoredValues, edition: string) => void}
 */
function receiveValues(stored, edition) { // eslint-disable-line no-unused-vars
    if (edition === index.edition) {
        keepValues(stored);
    } else {
        isOutOfDate = true;
    }
}

/** @type {(series: Series) => Promise<Values>} */
async function loadValues(series) {
    if (!receivedValues.has(series.file)) {
        await new Promise((resolve) => {
            const script = document.createElement("script");
            // The query keeps a browser from using its cached copy of an earlier edition.
            script.src = `values/${series.file}.js?${index.edition}`;
            script.onload = script.onerror = resolve;
            document.head.append(script);
        });
    }
    const values = receivedValues.get(series.file);
    if (!values) {
        throw new Error(isOutOfDate ? "The site has been updated since this page was loaded."
            : `values/${series.file}.js did not load. Either the site has been updated, or that folder is not beside this page.`);
    }
    return values;
}
