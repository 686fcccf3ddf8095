// Shows the view that the address describes. The controls change only the address.

/** @type {(text: string | undefined) => number[]} */
const numbersIn = (text) => (text ? text.split(" ").map(Number) : []);

const controls = /** @type {HTMLInputElement[]} */ (["filter", "nights", "machine"].map(byId));
const [filterBox, nightsChoice, machineChoice] = controls;
const folds = /** @type {HTMLDetailsElement[]} */ (all("details"));
const foldsOpenAtFirst = new Set(folds.filter((fold) => fold.open));

/** What the address means. `machine` is -1 for all. */
let view = { found: findSeries(""), isFiltered: false, machine: -1, firstNight: 0 };

/** @type {(series: Series) => Promise<Omit<Plot, "firstNight">>} */
async function seriesPlot(series) {
    const values = await loadValues(series);
    const traces = values.lines.filter((line) => view.machine < 0 || line.machine === view.machine)
        .map((line) => ({ label: index.machines[line.machine], style: line.machine, line, facts: values }));
    return { title: series.name, traces, marks: values.marks, machine: "", isRanked: false, height: 170 };
}

/**
 * Lines of different machines are never compared, so it shows one machine. If the filter has
 * found only one of its variants, all the others are there to compare that with.
 * @type {(figure: HTMLElement) => Promise<Omit<Plot, "firstNight">>}
 */
async function strategiesPlot(figure) {
    const machine = Number(figure.dataset.machine);
    const items = all("li[data-style]", figure);
    const found = items.filter((item) => view.found.series.has(Number(item.dataset.series)));
    const traces = await Promise.all((found.length > 1 ? found : items).map(async (item) => {
        const facts = await loadValues(allSeries[Number(item.dataset.series)]);
        return facts.lines.filter((line) => line.machine === machine)
            .map((line) => ({ label: item.textContent || "", style: Number(item.dataset.style), line, facts }));
    }));
    const title = all("b", figure)[0].textContent || "";
    return { title, traces: traces.flat(), marks: [], machine: index.machines[machine], isRanked: true, height: 280 };
}

/** @type {(figure: HTMLElement) => Promise<void>} */
async function draw(figure) {
    const holder = all(".chart", figure)[0];
    const asked = view;
    try {
        const { series } = figure.dataset;
        const plot = await (series ? seriesPlot(allSeries[Number(series)]) : strategiesPlot(figure));
        if (asked !== view || holder.clientWidth === 0) {
            return;
        }
        const traces = plot.traces.filter(({ line }) => line.nights[line.nights.length - 1] >= view.firstNight);
        if (traces.length > 0) {
            new Chart(holder, { ...plot, traces, firstNight: view.firstNight });
        } else {
            holder.textContent = "No run on that machine in those nights.";
        }
        drawnIn.set(figure, view);
    } catch (error) {
        holder.replaceChildren();
        addElement(holder, "p", { role: "status" }, /** @type {Error} */ (error).message);
        addElement(holder, "button", {}, "Reload the page").onclick = () => location.reload();
    }
}

/**
 * The view that each figure shows.
 * @type {WeakMap<Element, object>}
 */
const drawnIn = new WeakMap();

// A graph is drawn only when it comes near, and very near if its values have to be loaded.
const sight = new IntersectionObserver((entries) => entries
    .filter((entry) => entry.isIntersecting && drawnIn.get(entry.target) !== view)
    .forEach((entry) => draw(/** @type {HTMLElement} */ (entry.target))),
{ rootMargin: receivedValues.size > 0 ? "4000px" : "100px" });

/**
 * A filter opens the folds that hold what it found.
 * @type {(fold: HTMLDetailsElement) => boolean}
 */
const isOpenByDefault = (fold) => (view.isFiltered ? "group" in fold.dataset : foldsOpenAtFirst.has(fold));

/** @returns {void} */
function hideWhatIsNotFound() {
    const { found, isFiltered, machine } = view;
    all("[data-series]").forEach((element) => (element.hidden = !found.series.has(Number(element.dataset.series))));
    all("[data-unfiltered]").forEach((element) => (element.hidden = isFiltered));
    all("[data-views]").forEach((element) => (element.hidden = !numbersIn(element.dataset.views).includes(machine)));
    for (const scenario of all(".scenario")) {
        scenario.hidden = isFiltered && (found.isPrecise || !numbersIn(scenario.dataset.members).some((at) => found.series.has(at)));
    }
    for (const cause of all(".cause")) {
        const isItsCommit = found.nights.has(Number(cause.dataset.night));
        const isFound = cause.classList.contains("machine") ? isItsCommit
            : (isItsCommit || found.nights.size === 0) && all("[data-series]:not([hidden])", cause).length > 0;
        cause.hidden = isFiltered && !isFound;
    }
    for (const group of all("[data-group]")) {
        const parts = group.closest(".cause") ? ".item" : ".cause, .scenario, #series > figure";
        group.hidden = all(parts, group).every((part) => part.hidden || part.closest("[data-views][hidden]"));
    }
    byId("nothing").textContent = found.problem;
    byId("nothing").hidden = !found.problem;
}

/** @returns {void} */
function showView() {
    const address = new URLSearchParams(location.search);
    for (const control of controls) {
        const value = address.get(control.id) || "";
        if (control.value !== value) {
            control.value = value;
            control.value = control.value || ""; // A list that lacks the value shows its first.
        }
    }
    view = {
        found: findSeries(filterBox.value),
        isFiltered: filterBox.value.trim() !== "",
        machine: index.machines.length > 1 ? index.machines.indexOf(machineChoice.value) : -1,
        firstNight: Math.max(0, index.nights.length - (Number(nightsChoice.value) || Infinity)),
    };
    hideWhatIsNotFound();
    const toggled = address.getAll("toggle");
    folds.forEach((fold) => (fold.open = isOpenByDefault(fold) !== toggled.includes(fold.id)));
    sight.disconnect();
    all("figure").forEach((figure) => sight.observe(figure));
}

/** @type {(withFolds: boolean) => string} */
function addressOfControls(withFolds) {
    const address = new URLSearchParams(controls.filter(({ value }) => value).map(({ id, value }) => [id, value]));
    folds.filter((fold) => withFolds && fold.open !== isOpenByDefault(fold)).forEach((fold) => address.append("toggle", fold.id));
    return Address.of(address);
}

const pageAddress = new Address(showView);

index.machines.forEach((name) => addElement(machineChoice, "option", { value: name }, name.replace(/\((R|TM)\)/g, "")));
machineChoice.hidden = index.machines.length < 2;
nightsChoice.hidden = index.nights.length <= 30;
for (const at of [...allSeries.keys()].sort((a, b) => allSeries[a].rank - allSeries[b].rank)) {
    const caption = addElement(addElement(byId("series"), "figure", { "data-series": at }), "figcaption");
    addElement(caption, "a", {}, allSeries[at].name);
    addElement(caption, "small", {}, allSeries[at].measure);
}
all("figure").forEach((figure) => addElement(figure, "div", { class: "chart" }));

// A series' name leads to that series alone.
for (const link of /** @type {HTMLAnchorElement[]} */ (all("[data-series] a"))) {
    const { name } = allSeries[Number(/** @type {HTMLElement} */ (link.closest("[data-series]")).dataset.series)];
    link.href = `?${new URLSearchParams({ filter: name })}`;
    Address.onPlainClick(link, () => {
        filterBox.value = name;
        pageAddress.goTo(addressOfControls(false));
        scrollTo(0, 0);
    });
}
pageAddress.followTyping(filterBox, () => addressOfControls(false));
machineChoice.onchange = nightsChoice.onchange = () => pageAddress.goTo(addressOfControls(true));
folds.forEach((fold) => (fold.ontoggle = () => history.replaceState(null, "", addressOfControls(true) + location.hash)));
showView();
