// Keeps a page's view in its address, so that a link, a reload and Back all show what was seen.

class Address {
    /** @param {() => void} showView Draws what the address describes, at the window's width. */
    constructor(showView) {
        this.showView = showView;
        /** All that is typed in one go is one step for Back. */
        this.isTyping = false;
        addEventListener("popstate", () => {
            this.isTyping = false;
            showView();
        });
        // A phone changes the height of its window as it scrolls.
        let drawnWidth = innerWidth;
        addEventListener("resize", () => {
            if (drawnWidth !== innerWidth) {
                drawnWidth = innerWidth;
                showView();
            }
        });
    }

    /** @param {URLSearchParams} query */
    static of(query) {
        return location.pathname + (String(query) && `?${query}`);
    }

    /**
     * @param {string} address
     * @param {boolean} isTyped
     */
    goTo(address, isTyped = false) {
        history[this.isTyping && isTyped ? "replaceState" : "pushState"](null, "", address);
        this.isTyping = isTyped;
        this.showView();
    }

    /**
     * Each change to the field goes to the address that `addressNow` gives.
     * @param {HTMLInputElement} field
     * @param {() => string} addressNow
     */
    followTyping(field, addressNow) {
        field.oninput = () => this.goTo(addressNow(), true);
        field.onchange = () => (this.isTyping = false);
    }

    /**
     * A plain click does `act` on this page. One that asks for a new tab or window follows the link.
     * @param {HTMLElement} link
     * @param {() => void} act
     */
    static onPlainClick(link, act) {
        link.onclick = (event) => {
            if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
                event.preventDefault();
                act();
            }
        };
    }
}
