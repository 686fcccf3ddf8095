// Draws rows of boxes, for a flame graph or a timeline, and reads any box out by pointer, touch or keys.

/**
 * `left` and `width` are shares of the chart. `describe` gives a title and the figures. A click or
 * Enter calls `open`.
 * @typedef {{row: number, left: number, width: number, label: string, classes: string, strength?: number,
 *            describe: () => string[], open?: () => void}} Box
 */

const boxHeight = 22;

/** The lines under a chart that say what is pointed at. */
class Readout {
    /** @param {HTMLElement} holder */
    constructor(holder) {
        const element = addElement(holder, "p", { class: "readout", role: "status" });
        this.title = addElement(element, "b");
        this.figures = addElement(element, "span");
    }

    /** @param {string[]} lines */
    show([title, figures]) {
        this.title.textContent = title;
        this.figures.textContent = figures;
    }
}

class BoxChart {
    /**
     * @param {HTMLElement} holder
     * @param {string} label
     */
    constructor(holder, label) {
        this.element = addElement(holder, "div", { class: "boxes", tabindex: 0, role: "group", "aria-label": label });
        this.readout = new Readout(holder);
        /** @type {(Box & {element: HTMLElement})[]} */
        this.boxes = [];
        this.chosen = this.boxes[0];
        stepByKeys(this.element, (places) => this.stepInRow(places));
        this.element.addEventListener("keydown", (event) => {
            if (event.key === "ArrowUp" || event.key === "ArrowDown") {
                event.preventDefault();
                this.stepToRow(this.chosen.row + (event.key === "ArrowUp" ? -1 : 1));
            } else if (event.key === "Enter" && this.chosen.open) {
                this.chosen.open();
            }
        });
    }

    /**
     * @param {Box[]} boxes At least one. Each row's come from left to right.
     * @param {number} chosen The index of the one to read out.
     */
    draw(boxes, chosen) {
        const leastLabelledWidth = 40;
        const width = this.element.clientWidth;
        this.element.replaceChildren();
        this.element.style.height = `${boxHeight * (1 + boxes.reduce((most, box) => Math.max(most, box.row), 0))}px`;
        this.boxes = boxes.map((box) => {
            const pixels = box.width * width;
            const element = addElement(this.element, "div", {
                class: `box ${box.classes}${pixels < 4 ? " thin" : ""}`,
                style: `top:${boxHeight * box.row}px;left:${percentOf(box.left)};width:${percentOf(box.width)};--strength:${box.strength ?? 1}`,
            }, pixels >= leastLabelledWidth ? box.label : "");
            const drawn = { ...box, element };
            element.onpointerdown = element.onpointermove = () => this.choose(drawn);
            element.onclick = () => (box.open ? box.open() : this.choose(drawn));
            return drawn;
        });
        this.choose(this.boxes[chosen]);
    }

    /** @param {Box & {element: HTMLElement}} box */
    choose(box) {
        if (box !== this.chosen) {
            this.chosen?.element.classList.remove("chosen");
            this.chosen = box;
            box.element.classList.add("chosen");
            this.readout.show(box.describe());
        }
    }

    /** @param {number} places */
    stepInRow(places) {
        const row = this.boxes.filter((box) => box.row === this.chosen.row);
        this.choose(row[Math.max(0, Math.min(row.length - 1, row.indexOf(this.chosen) + places))]);
    }

    /**
     * Goes to the box there that overlaps the chosen one most.
     * @param {number} row
     */
    stepToRow(row) {
        const { left, width } = this.chosen;
        /** @type {(box: Box) => number} */
        const overlap = (box) => Math.min(left + width, box.left + box.width) - Math.max(left, box.left);
        const there = this.boxes.filter((box) => box.row === row && overlap(box) >= 0);
        if (there.length > 0) {
            this.choose(there.reduce((best, box) => (overlap(box) > overlap(best) ? box : best)));
            this.chosen.element.scrollIntoView({ block: "nearest" });
        }
    }
}
