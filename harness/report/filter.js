// Hides what the search box does not match. The address keeps the search, so it can be shared.
"use strict";

const box = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const nothing = /** @type {HTMLElement} */ (document.getElementById("nothing"));

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

/** @returns {void} */
function applyFilter() {
    const words = box.value.toLowerCase().split(/\s+/);
    for (const element of all("[data-name]")) {
        const name = (element.dataset.name || "").toLowerCase();
        element.hidden = !words.every((word) => name.includes(word));
    }
    for (const group of all("[data-group]")) {
        group.hidden = group.querySelector("[data-name]:not([hidden])") === null;
    }
    nothing.hidden = all("[data-name]:not([hidden])").length > 0;
}

box.value = new URLSearchParams(location.search).get("filter") || "";
box.addEventListener("input", () => {
    applyFilter();
    history.replaceState(null, "", `?${new URLSearchParams({ filter: box.value })}`);
});
applyFilter();
