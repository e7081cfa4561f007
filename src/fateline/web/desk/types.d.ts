// What `desk/panel/protocol.py` sends, and what a kind adds to the panel.

export interface Place {
  readonly file: string;
  readonly line: number;
}
export type Target = Place | string;

export interface Finding {
  readonly code: string;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}
export interface Remark {
  readonly grade: "failure" | "fault" | "warning" | "undecided";
  readonly finding: Finding;
  readonly causes: readonly Finding[];
  readonly notes: readonly string[];
  readonly witness: string | null;
}
export interface Examination {
  readonly status: "passed" | "faults" | "not_proven";
  readonly summary: string;
  readonly remarks: readonly Remark[];
  readonly lost: readonly Finding[];
}
export interface Section {
  readonly name: string;
  readonly place: Place | null;
  readonly witness: string | null;
}
export interface WatchedGame {
  readonly campaignId: string;
  readonly kindId: string;
  readonly title: string;
  readonly files: readonly string[];
  readonly sections: readonly Section[] | null;
  readonly examination: Examination | null;
}
export interface Status {
  readonly type: "status";
  readonly build: number;
  readonly faults: readonly { finding: Finding; text: string | null }[];
  readonly notes: readonly string[];
  readonly games: readonly WatchedGame[];
  readonly check: "running" | "done" | "failed";
  readonly whyFailed: string;
  readonly folder: string;
}
export interface Destination {
  readonly type: "go";
  readonly target: Target;
  readonly campaignId: string | null;
}
export interface Variable {
  readonly name: string;
  readonly value: string;
  readonly scope: string;
  readonly place: Place | null;
  readonly isCount: boolean;
  readonly before: string | null;
}
export interface Inspection {
  readonly sessionId: string;
  readonly actionCount: number;
  readonly section: Section;
  readonly variables: readonly Variable[];
  readonly isCurrent: boolean;
}
export interface Arrived {
  readonly sessionId: string;
  readonly sceneSeq: number;
  readonly labels: readonly string[];
  readonly note: string;
  readonly isKept: boolean;
}
export interface PassageQuery {
  readonly turn: number;
  readonly passage: number | null;
  readonly paragraph: string;
}

/** What the panel's parts may do. */
export interface Tools {
  /** A file's name below the folder of the sources. */
  short(file: string): string;
  editorUrl(at: { file: string; line?: number; column?: number }): string | null;
  showSource(place: Place): void;
  /** `name` is what the route is headed with. */
  play(target: Target, name: string, campaignId?: string): void;
  redraw(): void;
}

export interface DrawnMap {
  update(chart: any): void;
  mark(at: Place | string | null): void;
  destroy(): void;
}

export type DrawMap = (
  element: HTMLElement,
  chart: any,
  hooks: {
    onPlay(spot: { name: string; place: Place | null; witness: string | null }): void;
    onSource(place: Place): void;
  },
) => DrawnMap;

/** A kind's `desk/index.js`. */
export interface DeskModule {
  readonly stylesheet: URL;
  /** A selector for each piece of text on its screen that has a source. */
  readonly TRACEABLE: string;
  /** What to ask for the source of one of those. */
  queryFor(text: Element): PassageQuery;
  loadMap(): Promise<DrawMap>;
}
