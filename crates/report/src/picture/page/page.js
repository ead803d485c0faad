// @ts-check
// Steps through the witnesses of a page. The pictures are drawn already: this marks the current
// step, and fills the panel beside it. All text enters the page through `textContent`.
"use strict";

/**
 * @typedef {{file: string, line: number, function?: string}} Place
 * @typedef {{text: string, place?: Place}} Remark
 * @typedef {{column: number | null, label: string, text: string, place?: Place, mark?: string,
 *     folded?: Remark[]}} Step
 * @typedef {{from: number, to: number, kind: string, label: string, marked?: boolean}} Arrow
 * @typedef {{columns: {name: string, about: string}[], nodes: Step[], arrows: Arrow[],
 *     blamed: Remark[]}} Picture
 * @typedef {{file: string, excerpts: {first: number, lines: string[]}[]}} Source
 * @typedef {{pictures: Picture[], sources: Source[]}} Saved
 */

/**
 * How an arrow reads from its start, and from its end.
 * @type {Record<string, string[] | undefined>}
 */
const PHRASES = {
    rf: ["is read by", "reads from"],
    co: ["is overwritten by", "overwrites"],
    fr: ["misses the write of", "is missed by"],
    flush: ["reaches memory in", "was buffered in"],
    conflict: ["conflicts with", "conflicts with"],
};

/** @type {(within: ParentNode, selector: string) => HTMLElement[]} */
const all = (within, selector) => Array.from(within.querySelectorAll(selector));

/** @type {(parent: Element, tag: string, className: string, text: string) => HTMLElement} */
function add(parent, tag, className, text) {
    const element = parent.appendChild(document.createElement(tag));
    element.className = className;
    element.textContent = text;
    return element;
}

/** One picture, with its panel. */
class Witness {
    /**
     * @param {HTMLElement} section
     * @param {Picture} picture
     * @param {Source[]} sources
     */
    constructor(section, picture, sources) {
        this.section = section;
        this.picture = picture;
        this.sources = sources;
        this.nodes = all(section, ".node");
        this.arrows = all(section, ".arrow, .label");
        this.panel = all(section, ".step")[0];
        this.source = all(section, ".source")[0];
        /** @type {string | undefined} */
        this.file = undefined;
        this.isUnfolded = false;
        const marks = picture.nodes.map((it) => it.mark);
        this.current = Math.max(0, marks.indexOf(marks.includes("error") ? "error" : "cause"));
        // A picture shrinks to fit only as far as it stays legible, and then scrolls.
        for (const image of all(section, ".graph svg")) {
            image.style.minWidth = `${0.8 * Number(image.getAttribute("width"))}px`;
        }
        all(section, ".note").forEach((note) => this.linkSteps(note));
        this.nodes.forEach((node, at) => node.addEventListener("click", () => this.go(at)));
    }

    /** @param {HTMLElement} note */
    linkSteps(note) {
        const pieces = (note.textContent || "").split(/(step \d+)/);
        note.textContent = "";
        for (const piece of pieces) {
            const at = this.picture.nodes.findIndex((it) => piece === `step ${it.label}`);
            if (at < 0) note.append(piece);
            else add(note, "button", "", piece).addEventListener("click", () => this.go(at));
        }
    }

    open() {
        this.go(this.current, "center");
        const blamed = this.picture.blamed;
        if (this.file === undefined && blamed.length > 0) {
            this.showPlace(blamed[blamed.length - 1].place);
        }
    }

    /**
     * @param {number} at
     * @param {ScrollLogicalPosition} block
     */
    go(at, block = "nearest") {
        const step = this.picture.nodes[at];
        if (!step) return;
        this.current = at;
        all(this.section, ".graph .current, .related").forEach((it) => {
            it.classList.remove("current", "related");
        });
        for (const arrow of this.arrows) {
            const ends = [Number(arrow.dataset.from), Number(arrow.dataset.to)];
            if (ends.includes(at)) {
                arrow.classList.add("current");
                ends.forEach((end) => this.nodes[end].classList.add("related"));
            }
        }
        if (step.column !== null) {
            all(this.section, ".heading")[step.column].classList.add("current");
        }
        this.nodes[at].classList.add("current");
        this.nodes[at].scrollIntoView({ block, inline: "nearest" });
        this.describe(step);
        this.showPlace(step.place);
    }

    /**
     * Goes to the nearest step in a direction that is wanted.
     * @param {number} direction
     * @param {(step: Step) => boolean} isWanted
     */
    seek(direction, isWanted) {
        const steps = this.picture.nodes;
        let at = this.current + direction;
        while (steps[at] && !isWanted(steps[at])) at += direction;
        this.go(at);
    }

    /** @param {number} direction */
    seekInColumn(direction) {
        this.seek(direction, (it) => it.column === this.picture.nodes[this.current].column);
    }

    goToWrite() {
        const arrow = this.picture.arrows.find((it) => it.kind === "rf" && it.to === this.current);
        if (arrow) this.go(arrow.from);
    }

    toggleFold() {
        this.isUnfolded = !this.isUnfolded;
        all(this.panel, "details").forEach((it) => it.toggleAttribute("open", this.isUnfolded));
    }

    /** @param {Step} step */
    owner(step) {
        return step.column === null ? "initial" : this.picture.columns[step.column].name;
    }

    /** @param {Step} step */
    describe(step) {
        const { nodes, arrows } = this.picture;
        this.panel.textContent = "";
        const count = `${this.current + 1} of ${nodes.length}`;
        const name = step.label === String(this.current + 1) ? count : `${step.label} (${count})`;
        add(this.panel, "div", "where", `Step ${name} · ${this.owner(step)}`);
        add(this.panel, "div", "what", step.text);
        for (const arrow of arrows) {
            const end = [arrow.from, arrow.to].indexOf(this.current);
            if (end < 0 || !arrow.label) continue;
            const other = end === 0 ? arrow.to : arrow.from;
            const phrase = (PHRASES[arrow.kind] || [`${arrow.label}: to`, `${arrow.label}: from`])[end];
            const button = add(this.panel, "button", "", "");
            add(button, "b", arrow.marked ? "conflict" : arrow.kind, phrase);
            button.append(` step ${nodes[other].label} (${this.owner(nodes[other])})`);
            button.addEventListener("click", () => this.go(other));
        }
        if (!step.folded) return;
        const fold = add(this.panel, "details", "", "");
        fold.toggleAttribute("open", this.isUnfolded);
        add(fold, "summary", "", `${step.folded.length} folded`).addEventListener("click", (event) => {
            event.preventDefault();
            this.toggleFold();
        });
        for (const { text, place } of step.folded) {
            add(fold, "button", "", text).addEventListener("click", () => this.showPlace(place));
        }
    }

    /** @param {Place | undefined} place */
    showPlace(place) {
        all(this.source, ".current").forEach((it) => it.classList.remove("current"));
        if (!place) return;
        if (place.file !== this.file) this.showFile(place.file);
        const within = place.function ? `, in ${place.function}` : "";
        const title = place.line > 0 ? `${place.file}:${place.line}${within}` : place.file;
        all(this.section, ".file")[0].textContent = title;
        for (const line of all(this.source, `[data-line="${Number(place.line)}"]`)) {
            line.classList.add("current");
            const top = line.offsetTop - this.source.scrollTop;
            if (top < 40 || top > this.source.clientHeight - 60) {
                this.source.scrollTop = line.offsetTop - this.source.clientHeight / 2;
            }
        }
    }

    /** @param {string} file */
    showFile(file) {
        this.file = file;
        this.source.textContent = "";
        /** @type {Map<number, number[]>} */
        const steps = new Map();
        this.picture.nodes.forEach(({ place }, at) => {
            if (!place || place.file !== file) return;
            const own = steps.get(place.line) || [];
            own.push(at);
            steps.set(place.line, own);
        });
        const source = this.sources.find((it) => it.file === file);
        if (!source) add(this.source, "div", "line where", "The text of this file is not at hand.");
        for (const { first, lines } of source ? source.excerpts : []) {
            lines.forEach((text, offset) => {
                const line = add(this.source, "div", "line", text);
                line.dataset.line = String(first + offset);
                line.classList.toggle("gap", offset === 0 && first > 1);
                const own = steps.get(first + offset);
                if (!own) return;
                line.classList.add(...own.map((at) => this.picture.nodes[at].mark || "used"));
                line.addEventListener("click", () => {
                    this.go(own.find((at) => at > this.current) || own[0]);
                });
            });
        }
    }
}

/** @type {Saved} */
const saved = JSON.parse(all(document, "#saved")[0].textContent || "").saved;
const witnesses = all(document, ".witness").map(
    (section, at) => new Witness(section, saved.pictures[at], saved.sources)
);
const chooser = document.querySelector("select");
let shown = 0;

/** @param {number} at */
function show(at) {
    if (!witnesses[at]) return;
    shown = at;
    if (chooser) chooser.selectedIndex = at;
    witnesses.forEach((it, other) => (it.section.hidden = other !== at));
    witnesses[at].open();
}

/** @type {[string, (it: Witness) => void][]} */
const KEYS = [
    ["ArrowDown ArrowRight j", (it) => it.go(it.current + 1)],
    ["ArrowUp ArrowLeft k", (it) => it.go(it.current - 1)],
    ["Home", (it) => it.go(0)],
    ["End", (it) => it.go(it.nodes.length - 1)],
    ["J", (it) => it.seekInColumn(1)],
    ["K", (it) => it.seekInColumn(-1)],
    ["n", (it) => it.seek(1, (step) => Boolean(step.mark))],
    ["p", (it) => it.seek(-1, (step) => Boolean(step.mark))],
    ["r", (it) => it.goToWrite()],
    ["f", (it) => it.toggleFold()],
    ["]", () => show(shown + 1)],
    ["[", () => show(shown - 1)],
];

document.addEventListener("keydown", (event) => {
    const row = KEYS.find(([keys]) => keys.split(" ").includes(event.key));
    // AltGr, which some layouts need for brackets, counts as both Ctrl and Alt.
    const isBrowsers = event.metaKey || event.ctrlKey !== event.altKey;
    if (!row || isBrowsers || event.target === chooser || !witnesses[shown]) return;
    event.preventDefault();
    row[1](witnesses[shown]);
});
if (chooser) {
    chooser.addEventListener("change", () => {
        show(chooser.selectedIndex);
        chooser.blur();
    });
}
show(0);
