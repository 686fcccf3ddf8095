// Finds the series that the words in the filter mean.

/**
 * `nights` are those of the commits that were typed. `isPrecise` says that whole names or commits
 * were, so that nothing else is wanted. `problem` says why nothing was found.
 * @typedef {{series: Set<number>, nights: Set<number>, isPrecise: boolean, problem: string}} Found
 */

/** @type {(text: string) => string} */
const normalised = (text) => text.toLowerCase().split("/manual_time").join("").trim();

const searchedNames = allSeries.map((series) => normalised(series.name));

/** @type {(isWanted: (name: string, at: number) => boolean) => Set<number>} */
const seriesThat = (isWanted) =>
    new Set(searchedNames.flatMap((name, at) => (isWanted(name, at) ? [at] : [])));

/** @type {(word: string) => number[]} */
const nightsOfCommit = (word) => index.nights.flatMap(([, shown], night) => {
    const commit = shown.toLowerCase();
    const isCommit = commit === word || (word.length >= 4 && commit.startsWith(word)) ||
        (commit.length >= 7 && /^[0-9a-f]+$/.test(word) && word.startsWith(commit));
    return isCommit ? [night] : [];
});

/**
 * Takes the narrowest meaning that a word has: a whole name, whole parts of names, a commit, or
 * any piece of a name. So `tsc` does not find `tsc_fenced`, but `ts` finds both.
 * @type {(word: string) => Found}
 */
function findWord(word) {
    /** @type {(text: string) => string} */
    const inParts = (text) => `/${text.split(/[/:]/).filter(Boolean).join("/")}/`;
    const whole = seriesThat((name) => name === word);
    const parts = whole.size > 0 ? whole : seriesThat((name) => inParts(name).includes(inParts(word)));
    if (parts.size > 0) {
        return { series: parts, nights: new Set(), isPrecise: whole.size > 0, problem: "" };
    }
    const nights = new Set(nightsOfCommit(word));
    if (nights.size > 0) {
        const series = seriesThat((_, at) => allSeries[at].changedOn.some((night) => nights.has(night)));
        const problem = series.size > 0 ? "" : `No series changed at ${word}.`;
        return { series, nights, isPrecise: true, problem };
    }
    const series = seriesThat((name) => name.includes(word));
    const problem = series.size > 0 ? "" : `No name or measured commit has “${word}” in it.`;
    return { series, nights, isPrecise: false, problem };
}

/**
 * Words that no series has together are alternatives, as in `chrono tsc`. Any others narrow the
 * search, as in `clock empty`.
 * @type {(typed: string) => Found}
 */
function findSeries(typed) {
    const text = normalised(typed);
    const words = searchedNames.includes(text) ? [text] : text.split(/[\s,|*]+/).filter((word) => /[^/]/.test(word));
    const found = words.map(findWord);
    /** @type {Set<number>[]} */
    const alternatives = [];
    for (const { series } of found) {
        const apart = alternatives.find((other) => ![...series].some((at) => other.has(at)));
        if (apart) {
            series.forEach((at) => apart.add(at));
        } else {
            alternatives.push(new Set(series));
        }
    }
    const problem = found.map((each) => each.problem).filter(Boolean).join(" ");
    const series = seriesThat((_, at) => !problem && alternatives.every((each) => each.has(at)));
    return {
        series,
        nights: new Set(found.flatMap((each) => [...each.nights])),
        isPrecise: found.some((each) => each.isPrecise),
        problem: problem || (series.size > 0 ? "" : "No series has all of those words."),
    };
}
