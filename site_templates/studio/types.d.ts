// What generator/studio/ sends and takes. Times are in ticks, 24 to the quarter.

/** A pitch (null for a rest), a length, and whether it has a fermata. */
export type EnteredNote = [number | null, number, boolean];

export interface Entry {
  title: string;
  key: string;
  metre: string;
  pickup: number;
  notes: EnteredNote[];
}

export type Origin =
  | { kind: "file" | "abc"; name: string; content: string }
  | { kind: "notes"; name: string; content: Entry }
  | { kind: "piece"; name: string; content: unknown };

export type Choices = Record<string, string | number | boolean>;

/** See work.py. */
export interface Work {
  version: number;
  origin: Origin;
  choices: Choices;
  setting: { made: boolean; tune: number; kept: [number, number][] } | null;
}

export type ShownNote = [start: number, end: number, pitch: number, name: string, bar: number, beat: number];

/** See views.py. */
export interface View {
  title: string;
  understood: {
    key: string;
    writtenKey: string;
    metre: string;
    phraseEnds: string;
    part: string;
    parts: [number: string, name: string][];
    hasVoices: boolean;
    tunes: [number: string, title: string][];
    keys: [semitones: number, name: string][];
    remarks: string[];
  };
  score: string;
  timeline: { voices: string[] };
  bars: [number: number, start: number, end: number][];
  phrases: [start: number, end: number][];
  notes: ShownNote[][];
  chords: [numeral: string, pitchClasses: number[]][];
  verses: [label: string, lines: string[]][];
  faults: [tick: number, voice: number, isError: boolean, text: string, explanation: string][];
}

/** See generator/site/studio/page.py. `runtime` has each file's address and size, by its name. */
export interface Manifest {
  runtime: Record<string, [url: string, bytes: number]>;
  shell: string[];
  shellDigest: string;
  program: number;
  tempo: number;
  largestFile: number;
}

/** The parts of assets/score.js's systems that the studio draws on. */
export interface System {
  row: HTMLElement;
  group: SVGGElement;
  notes: { node: SVGGElement; voice: number; tick: number; x: number; y: number; size: number }[];
}
