// Figures and ticks for the axes of charts.

/** @type {(value: number, digits: number) => string} */
const figureOf = (value, digits) => String(Number(value.toPrecision(digits)));

/**
 * Round values from `low` up, of which at most `most` steps fit below `high`. Some may lie beyond it.
 * @type {(low: number, high: number, most?: number) => number[]}
 */
function evenTicks(low, high, most = 5) {
    const power = 10 ** Math.floor(Math.log10((high - low) / most));
    const step = power * ([1, 2, 5].find((digit) => (high - low) / (digit * power) <= most) || 10);
    return Array.from({ length: most + 1 }, (_, count) => (Math.ceil(low / step) + count) * step);
}
