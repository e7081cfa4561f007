// The chart, as `kinds/story/map/chart.py` and `charting.py` write it. A field at its default is left out.

export type Status = "fine" | "unreachable" | "undecided" | "trap";
export type WayKind = "divert" | "tunnel" | "thread" | "variable" | "call" | "return";

export interface Way {
  to: string;
  kind?: WayKind;
  name?: string;
}

export interface Spot {
  file?: number | null;
  line?: number | null;
  words?: number;
  text?: string;
  status?: Status;
  heat?: number;
  witness?: string | null;
}

export interface Row extends Spot {
  kind: "choice" | "label" | "gather" | "way" | "ending";
  title: string;
  name?: string;
  depth?: number;
  needs?: string;
  outcome?: "win" | "loss" | "neutral";
  ways?: Way[];
}

export interface Box extends Spot {
  id: string;
  name: string;
  kind: "top" | "knot" | "head" | "stitch" | "function" | "scene" | "module";
  rows?: Row[];
  parts?: Box[];
}

export interface Finding extends Spot {
  grade: "fault" | "warning" | "undecided";
  message: string;
  notes: string[];
  boxes: string[];
}

export interface Length {
  words: number | null;
  minutes: number | null;
  certainty: "exact" | "found" | "unbounded" | "sampled";
  text: string;
  note: string;
}

export interface Figures {
  words: number;
  text: string;
  knots: { name: string; words: number }[];
  files: { name: string; words: number }[];
  shortest: Length;
  typical: Length;
  longest: Length;
  games: number;
}

export interface Chart {
  title: string;
  summary: string;
  start: string;
  boxes: Box[];
  findings: Finding[];
  files: string[];
  figures: Figures;
  /** Each witness's name, and the number of its last move. */
  routes: [string, number][];
  /** The number of the move before, or -1; the choice; and the boxes passed. */
  moves: [number, string, string[]][];
}

export interface Place {
  file: string;
  line: number;
}

export interface Hooks {
  onPlay?(spot: { name: string; place: Place | null; witness: string | null }): void;
  onSource?(place: Place): void;
}

/** What is chosen: a box, one of its rows, or a finding. */
export interface Chosen {
  box?: Box;
  row?: Row;
  finding?: Finding;
}
