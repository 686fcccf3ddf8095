// The view that the address describes. The controls change only the address.

/**
 * `zoom` is a frame's index, `name` one of `data.calls`, and `call` one of that name's slowest.
 * `rows` and `threads` are "all" or absent.
 * @typedef {Partial<Record<"search" | "zoom" | "name" | "call" | "rows" | "threads", string | number>>} ViewChange
 */

const pageAddress = new Address(() => showView());

/** @type {(key: keyof ViewChange) => string} */
const viewText = (key) => new URLSearchParams(location.search).get(key) || "";

/**
 * The index that the address gives, or -1 if `items` has no such item.
 * @type {(key: keyof ViewChange, items: unknown[]) => number}
 */
const viewIndex = (key, items) => (/^\d+$/.test(viewText(key)) && Number(viewText(key)) < items.length ? Number(viewText(key)) : -1);

/**
 * An empty value takes its key out.
 * @type {(change: ViewChange) => string}
 */
function addressWith(change) {
    const query = new URLSearchParams(location.search);
    Object.entries(change).forEach(([key, value]) => (value === "" ? query.delete(key) : query.set(key, String(value))));
    return Address.of(query);
}

/** @type {(change: ViewChange) => void} */
function changeView(change) {
    if (addressWith(change) !== addressWith({})) {
        pageAddress.goTo(addressWith(change));
    }
}

/**
 * Says for each name whether the search finds it. Null if nothing is sought.
 * @type {() => boolean[] | null}
 */
function foundNames() {
    const sought = viewText("search").trim().toLowerCase();
    return sought ? data.names.map((name) => name.toLowerCase().includes(sought)) : null;
}

/** @type {Map<() => void, string>} */
const drawnFor = new Map();

/**
 * Draws a part only if what it depends on has changed, so that the other parts keep their focus.
 * @type {(draw: () => void, ...keys: (keyof ViewChange)[]) => void}
 */
function drawIfChanged(draw, ...keys) {
    const state = JSON.stringify([innerWidth, ...keys.map(viewText)]);
    if (drawnFor.get(draw) !== state) {
        drawnFor.set(draw, state);
        draw();
    }
}

/**
 * Makes a link to a name's calls, or to one of those.
 * @type {(link: HTMLElement, name: number, call?: number | string) => void}
 */
function linkToCalls(link, name, call = "") {
    link.setAttribute("href", `?name=${name}${call === "" ? "" : `&call=${call}`}`);
    Address.onPlainClick(link, () => {
        changeView({ name, call });
        byId(call === "" ? "name" : "call-view").focus({ preventScroll: true });
        byId(call === "" ? "calls" : "call-view").scrollIntoView({ block: call === "" ? "start" : "nearest" });
    });
}
