// Finds and makes the elements of a page. Text is only ever set as text.

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(selector: string, parent?: ParentNode) => HTMLElement[]} */
const all = (selector, parent = document) => Array.from(parent.querySelectorAll(selector));

/** @type {(parent: Element, tag: string, attributes?: Record<string, string | number>, text?: string) => HTMLElement} */
function addElement(parent, tag, attributes = {}, text = "") {
    const isSvg = tag === "svg" || parent instanceof SVGElement;
    const element = document.createElementNS(isSvg ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml", tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
    element.textContent = text;
    return /** @type {HTMLElement} */ (parent.appendChild(element));
}

/**
 * Adds a short piece of a line with those classes, for a legend.
 * @type {(parent: Element, classes: string) => void}
 */
function addLineKey(parent, classes) {
    addElement(addElement(parent, "svg", { class: "key", viewBox: "0 0 28 10", "aria-hidden": "true" }),
        "path", { class: `line ${classes}`, d: "M2 5h24" });
}

/**
 * Lets the keyboard move along a chart that has the focus.
 * @type {(chart: HTMLElement, step: (places: number) => void) => void}
 */
function stepByKeys(chart, step) {
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageDown: -30, PageUp: 30, Home: -Infinity, End: Infinity };
    chart.addEventListener("keydown", (event) => {
        const places = steps[event.key];
        if (places && !event.altKey && !event.metaKey) {
            event.preventDefault();
            step(places);
        }
    });
}
