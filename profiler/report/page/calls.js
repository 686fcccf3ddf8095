// The single calls of one name, and the timeline of one of them.

/** @type {(holder: HTMLElement, id: string) => void} */
const fillFromTemplate = (holder, id) => holder.replaceChildren(/** @type {HTMLTemplateElement} */ (byId(id)).content.cloneNode(true));

/**
 * At first it is a name with several calls, which has something to draw.
 * @returns {number}
 */
function chosenName() {
    const asked = viewIndex("name", data.calls);
    return asked >= 0 ? asked : Math.max(0, data.calls.findIndex(({ slowest }) => slowest.length > 1));
}

/** @returns {void} */
function setUpNameChoice() {
    const choice = /** @type {HTMLSelectElement} */ (byId("name"));
    data.calls.forEach(({ name, slowest }, index) =>
        addElement(choice, "option", { value: index }, `${shortTextOf(name, 60)}: up to ${timeText(slowest[0].duration)}`));
    choice.onchange = () => changeView({ name: choice.value, call: "" });
}

/** @returns {void} */
function drawName() {
    const name = chosenName();
    const holder = byId("name-view");
    /** @type {HTMLSelectElement} */ (byId("name")).value = String(name);
    fillFromTemplate(holder, `name-${name}`);
    if (data.calls[name].slowest.length > 1) {
        const charts = addElement(holder, "div", { class: "charts" });
        holder.children[0].after(charts, addElement(holder, "h3", {}, "The slowest. Each opens its timeline."));
        addLatencyChart(charts, name);
        addHistogram(charts, name);
    }
    all("td:first-child", holder).forEach((cell, call) => {
        const start = cell.textContent || "";
        cell.replaceChildren();
        const link = addElement(cell, "a", {}, start);
        linkToCalls(link, name, call);
        /** @type {HTMLElement} */ (cell.parentElement).onclick = (event) => event.target !== link && link.click();
    });
}

/** @type {(call: SlowCall, block: number[], row: number) => Box} */
function boxOfBlock(call, [name, start, length, calls = 1, inCalls = length, hasSeveralNames = 0], row) {
    const whole = Math.max(1, call.length);
    const left = Math.min(1, start / whole);
    const title = calls === 1 ? textOf(name)
        : hasSeveralNames ? `${counted(calls, "call")}, the longest of ${textOf(name)}` : `${counted(calls, "call")} of ${textOf(name)}`;
    return {
        row, left, width: row === 0 ? 1 : Math.min(1 - left, length / whole), label: title,
        classes: colourOf(name) + (calls > 1 ? " several" : ""),
        strength: calls > 1 ? 0.25 + 0.75 * inCalls / Math.max(1, length) : 1,
        describe: () => [title, `${timeText(inCalls)} (${shareText(inCalls, whole)} of the call), from ${timeText(start)}`],
    };
}

/** @returns {void} */
function drawCall() {
    const { slowest } = data.calls[chosenName()];
    const number = viewIndex("call", slowest);
    const holder = byId("call-view");
    all("#name-view td:first-child").forEach((cell, at) => cell.parentElement?.classList.toggle("chosen", at === number));
    holder.hidden = number < 0;
    if (number < 0) {
        return;
    }
    const call = slowest[number];
    fillFromTemplate(holder, `call-${chosenName()}-${number}`);
    const timeline = all(".timeline", holder)[0];
    addTimeAxis(timeline, 0, call.length);
    new BoxChart(timeline, "Timeline of the call").draw(call.rows.flatMap((blocks, row) => blocks.map((block) => boxOfBlock(call, block, row))), 0);
    addElement(timeline, "p", { class: "faint" }, [
        call.length > call.duration && "The timeline has the clock's times, with the profiler's own cost left in.",
        call.rows.some((blocks) => blocks.some((block) => block.length > 3)) && "Calls that are too short to draw are joined.",
        call.lacksDeeperCalls && `Only the first ${call.rows.length} levels are drawn.`,
    ].filter(Boolean).join(" "));
    const command = all(".command", holder)[0];
    command.onfocus = () => getSelection()?.selectAllChildren(command);
}
