// A piece's performance, as written by generator/site/timeline.py.
// A tick is a place in the score; a position is a tick with the repeats unfolded.

import { once, unpacked } from "./files.js";

const VERSION = 1;
// Times are stored to the millisecond, and an audio element may land just short of one.
const NUDGE = 0.002;

/** Reads column `to` where column `from` has `value`, along straight lines between the rows. */
export function between(rows, from, to, value) {
  const after = rows.findIndex((row) => row[from] > value);
  if (after <= 0) return rows.at(after)[to];
  const [left, right] = [rows[after - 1], rows[after]];
  return left[to] + ((right[to] - left[to]) * (value - left[from])) / (right[from] - left[from]);
}

export class Timeline {
  constructor(data) {
    if (data.version > VERSION) throw new Error("the site has changed; reload the page");
    Object.assign(this, data);
  }

  positionAt(time) {
    return between(this.clock, 1, 0, time);
  }

  timeAt(position) {
    return between(this.clock, 0, 1, position);
  }

  #passAt(time) {
    const now = this.positionAt(time);
    return this.passes.findLast(([, , position]) => position <= now);
  }

  tickAt(time) {
    const [start, , position] = this.#passAt(time);
    return start + this.positionAt(time) - position;
  }

  /** When a tick is played: in the pass under way at the time `now`, if that pass has it. */
  timeOf(tick, now = 0) {
    const passes = [this.#passAt(now), ...this.passes];
    const [start, , position] = passes.find(([first, end]) => first <= tick && tick < end);
    return this.timeAt(position + tick - start) + NUDGE;
  }

  /** Each phrase as it is written, with its index in `phrases`: a repeated one comes only once. */
  get writtenPhrases() {
    return this.phrases.flatMap(([start], index) => {
      const tick = Math.round(this.tickAt(start + 0.001));
      return this.timeOf(tick) > start - 0.1 ? { index, tick } : [];
    });
  }

  /** The ids of the drawn notes that sound at a time. */
  sounding(time) {
    return this.cues.filter(([, start, end]) => start <= time && time < end).map(([id]) => id);
  }
}

export const timelineIn = once(
  async (folder) => new Timeline(JSON.parse(await unpacked(`${folder}timeline.json.gz`))),
);
