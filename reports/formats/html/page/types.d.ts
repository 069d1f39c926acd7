// What page_data.c and page_frames.c write. Sizes are in bytes.

interface Frame {
  /** solver.cu:88, or module+offset. It is empty if nothing is known. */
  position: string;
  function?: string;
  /** Relative to the source root, if it lies there. */
  file?: string;
  /** The line of an installed package that this one led to. */
  via?: string;
  /** It is in the user's own sources. */
  own: boolean;
  /** The index of a source, and the line's number. */
  quote?: [number, number];
}

interface Source {
  lines: Record<number, string>;
  /** A file of that name is there, but may not be the one that ran. */
  isInDoubt: boolean;
}

/** Indices of frames, the innermost first. */
interface Stack {
  location: number;
  frames: number[];
}

interface Site {
  bytes: number;
  what: string;
  stack: Stack;
}

type Severity = "error" | "warning" | "advice" | "note";

interface Finding {
  id: string;
  severity: Severity;
  kind: string;
  /** In a comparison: new, worse, fixed or not checked. */
  change?: string;
  /** It is of this run, and more than a note. */
  isOpen: boolean;
  message: string;
  times: number;
  explanation: string[];
  remedy?: string;
  location: number;
  members?: string;
  /** Such as 0-3,7. */
  ranks?: string;
  pids?: string;
  stacks: { title: string; what: string; stack: Stack }[];
  holders: Site[];
}

interface Timeline {
  stepMilliseconds: number;
  /** The highest use within each step: of all, of each pool, and of the largest lines. */
  bytes: number[];
  pools: number[][];
  lines: { site: Site; isInPool: boolean; held: number[] }[];
}

interface MemoryLine {
  atPeak: number;
  atEnd: number;
  what: string;
  sites: Site[];
}

interface Usage {
  place: string;
  peak: number;
  atEnd: number;
  owners: { name: string; bytes: number }[];
  pools: string[];
  timeline?: Timeline;
  peakSites: Site[];
  lines: MemoryLine[];
}

interface Traffic {
  pair: string;
  copies: number;
  bytes: number;
  /** 0 unless all of the copies were timed. */
  nanoseconds: number;
  sizes: number[];
}

interface TrafficLine {
  sum: Traffic;
  what: string;
  sites: Site[];
}

interface Member {
  name: string;
  rank?: number;
  pid?: number;
  host?: string;
  failure?: string;
  peak: number;
  copied: number;
}

interface Job {
  processes: number;
  missingRanks?: string;
  spread: { name: string; minimum: number; median: number; maximum: number; outlier?: string }[];
  members: Member[];
}

interface Changes {
  regressions: string[];
  figures: { name: string; old: number; new: number }[];
  grown: { site: Site; old: number; new: number }[];
}

interface Run {
  command?: string;
  test?: string;
  host?: string;
  directory?: string;
  rank?: number;
  /** In milliseconds since 1970. */
  began?: number;
  ended?: number;
  ending?: string;
  version?: string;
  mode?: string;
  checked: string[];
  unchecked: string[];
  hints: string[];
  suppressions: { line: string; count: number }[];
  leakedBytes: number;
  grownBytes: number;
  wastedBytes: number;
  wastedNanoseconds: number;
}

interface PageData {
  run: Run;
  findings: Finding[];
  memory: Usage[];
  pairs: Traffic[];
  copies: TrafficLine[];
  job?: Job;
  changes?: Changes;
  frames: Frame[];
  sources: Source[];
}
