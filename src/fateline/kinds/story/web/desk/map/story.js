// A chart, indexed for the questions that the map asks of it.

/** @import { Box, Chart, Chosen, Finding, Place, Spot, WayKind } from "./chart.d.ts" */
/** @typedef {{ from: string, to: string, kind: WayKind, isLost: boolean, leaves: Set<string> }} Link */

const MOST_MATCHES = 40;
const SHARED_CALLERS = 4;

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

/** @param {Box} box */
export function rowsOf(box) {
  return (box.parts ?? [box]).flatMap((leaf) => leaf.rows ?? []);
}

export class Story {
  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    this.drawn = chart.boxes.filter((box) => box.kind !== "function");
    this.leaves = chart.boxes.flatMap((box) => box.parts ?? [box]);
    this.boxes = new Map([...chart.boxes, ...this.leaves].map((box) => [box.id, box]));
    this.parents = new Map(chart.boxes.flatMap((box) => (box.parts ?? []).map((part) => [part, box])));
    this.routes = new Map(chart.routes);
    /** @type {Map<Box, Finding[]>} */
    this.findings = new Map();
    for (const finding of chart.findings) {
      const leaf = this.leaf(finding.boxes[0]);
      for (const box of leaf ? new Set([leaf, this.outer(leaf)]) : []) {
        this.findings.get(box)?.push(finding) ?? this.findings.set(box, [finding]);
      }
    }
    this.links = this.linksAmong(this.drawn);
    /** @type {Map<string, Link[]>} */
    this.arrivals = new Map(this.drawn.map((box) => [box.id, []]));
    for (const link of this.links) this.arrivals.get(link.to)?.push(link);
  }

  /** The innermost box where play is when it comes to an id. @param {string | undefined} id */
  leaf(id) {
    const box = id === undefined ? undefined : this.boxes.get(id);
    return box?.parts?.[0] ?? box;
  }

  /** @param {Box} box */
  outer(box) {
    return this.parents.get(box) ?? box;
  }

  /** As a divert would name it. @param {Box} box */
  fullName(box) {
    return box.kind === "stitch" || box.kind === "scene" ? box.id : box.name;
  }

  /** One for each pair of these boxes that a way joins. @param {Box[]} boxes */
  linksAmong(boxes) {
    const owners = new Map(boxes.flatMap((box) => (box.parts ?? [box]).map((leaf) => [leaf, box])));
    /** @type {Map<string, Link>} */
    const links = new Map();
    for (const [leaf, box] of owners) {
      for (const row of leaf.rows ?? []) {
        for (const { to: id, kind = "divert" } of row.ways ?? []) {
          const target = this.leaf(id);
          const to = target && owners.get(target);
          if (!to || to === box || kind === "return") continue;
          const key = JSON.stringify([box.id, to.id]);
          const link = links.get(key) ?? { from: box.id, to: to.id, kind, isLost: true, leaves: new Set() };
          if (kind === "divert") link.kind = kind;
          link.isLost &&= row.status === "unreachable" || target.status === "unreachable";
          link.leaves.add(leaf.id).add(target.id);
          links.set(key, link);
        }
      }
    }
    return [...links.values()];
  }

  /** How it is called, if so many knots call it that their arrows would hide the story. @param {string} id */
  sharedAs(id) {
    const links = this.arrivals.get(id) ?? [];
    const isCalled = links.every((link) => link.kind !== "divert" && link.kind !== "variable");
    return isCalled && links.length >= SHARED_CALLERS ? links[0].kind : undefined;
  }

  /** @param {Spot} spot @returns {Place | null} */
  placeOf({ file, line }) {
    return typeof file === "number" && line ? { file: this.chart.files[file], line } : null;
  }

  /** What lies at a line, or has a name such as `knot.stitch.label`. @param {Place | string} place @returns {Chosen} */
  find(place) {
    if (typeof place === "string") {
      for (let name = place; ; name = name.slice(0, Math.max(0, name.lastIndexOf(".")))) {
        const box = this.leaf(name);
        const row = box?.rows?.find((each) => each.name && place === (name ? `${name}.` : "") + each.name);
        if (box || !name) return row || name || !place ? { box, row } : {};
      }
    }
    /** @template {Spot} T @param {T[]} spots */
    const last = (spots) =>
      spots
        .filter((each) => this.placeOf(each)?.file === place.file && (each.line ?? 0) <= place.line)
        .sort((one, other) => (one.line ?? 0) - (other.line ?? 0))
        .at(-1);
    const near = last([...this.chart.boxes.filter((each) => each.parts), ...this.leaves]);
    const box = this.leaf(near?.id ?? "");
    return { box, row: last((box?.rows ?? []).filter((row) => row.kind !== "way" && row.kind !== "ending")) };
  }

  /** @param {Finding} finding @returns {Chosen} */
  whereIs(finding) {
    const box = this.leaf(finding.boxes[0]);
    return { box, row: box?.rows?.find(({ file, line }) => line && line === finding.line && file === finding.file) };
  }

  /** The choices of a witness, each with the box that offers it, and every box on its way. @param {Spot} spot */
  route({ witness }) {
    const moves = [];
    for (let at = this.routes.get(witness ?? "") ?? -1; at >= 0; at = this.chart.moves[at][0]) {
      moves.push(this.chart.moves[at]);
    }
    /** @type {Box[]} */
    const boxes = [];
    const choices = [];
    for (const [earlier, label, passed] of moves.reverse()) {
      if (earlier >= 0) choices.push({ label, box: boxes.at(-1) });
      for (const id of passed) boxes.push(...[this.leaf(id) ?? []].flat());
    }
    return { boxes, choices };
  }

  /** Names first, and then choices and text. Case, accents and underscores do not matter. @param {string} query */
  search(query) {
    const wanted = folded(query.trim());
    /** @type {(Chosen & { box: Box, excerpt: string })[]} */
    const found = [];
    for (const box of this.boxes.values()) {
      if (box.kind !== "head" && folded(this.fullName(box)).includes(wanted)) found.push({ box, excerpt: "" });
    }
    const named = new Set(found.map((each) => each.box));
    for (const box of this.leaves) {
      if (found.length >= MOST_MATCHES) break;
      for (const row of [undefined, ...(box.rows ?? [])]) {
        const text = row ? [row.name, row.title, row.text].filter(Boolean).join(" · ") : (box.text ?? "");
        const at = folded(text).indexOf(wanted);
        if (at >= 0 && (row || !named.has(box))) {
          found.push({ box, row, excerpt: (at > 30 ? "…" : "") + text.slice(Math.max(0, at - 30), at + 70) });
        }
      }
    }
    return found.slice(0, MOST_MATCHES);
  }
}
