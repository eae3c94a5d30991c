// Plays a timeline live from the note bank, at any speed and balance, once or round a loop.

import { bankFor } from "./bank.js";

const LEAD = 0.06;
// Timers in a background tab may fire only once a second.
const LOOK_AHEAD = 1.5;
const FADE = 0.015;

let context;

export class Sampler {
  #timeline; #from; #speed; #loop; #levels; #finished;
  #voices = [];
  #began = null;
  #stopped = false;
  #timer;

  constructor(timeline, from, { speed, loop, levels }, finished) {
    [this.#timeline, this.#from, this.#finished] = [timeline, from, finished];
    [this.#speed, this.#loop, this.#levels] = [speed, loop, levels];
  }

  async start() {
    // Both come before any wait: iOS allows sound only within a tap, and mutes all but "playback".
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    context ??= new AudioContext();
    const [bank] = await Promise.all([bankFor(this.#timeline), context.resume()]);
    if (this.#stopped) return;
    this.#voices = this.#levels.map((gain) => new GainNode(context, { gain }));
    for (const voice of this.#voices) voice.connect(context.destination);
    this.#began = context.currentTime + LEAD;
    for (const note of this.#timeline.notes) {
      if (note[2] < this.#from && this.#from < note[3]) this.#strike(bank, note, 0);
    }
    let scheduled = this.#from;
    const advance = () => {
      const horizon = this.#elapsed(context.currentTime + LOOK_AHEAD);
      this.#schedule(bank, scheduled, horizon);
      scheduled = horizon;
      if (this.time >= this.#timeline.seconds) this.#finished();
    };
    this.#timer = setInterval(advance, 100);
    advance();
  }

  /** The piece's time at a time of the context, counting on past the end of a loop. */
  #elapsed(now) {
    return this.#from + Math.max(0, now - this.#began) * this.#speed;
  }

  #schedule(bank, since, until) {
    const [first, last] = this.#loop ?? [0, Infinity];
    const lap = last - first;
    const earliest = this.#loop ? Math.floor((since - first) / lap) * lap : 0;
    for (let shift = earliest; first + shift < until; shift += lap) {
      for (const note of this.#timeline.notes) {
        const start = note[2];
        const due = since <= start + shift && start + shift < until;
        if (due && first <= start && start < last) this.#strike(bank, note, shift);
      }
    }
  }

  #strike(bank, [voice, pitch, start, end, gain], shift) {
    const when = (time) => this.#began + (time + shift - this.#from) / this.#speed;
    const skip = Math.max(0, this.#began - when(start));
    const release = when(Math.min(end, this.#loop?.[1] ?? end));
    if (release <= context.currentTime) return;
    bank.strike(this.#voices[voice], pitch, gain, when(start) + skip, release, skip);
  }

  /** What is being heard, which is behind what is being computed. */
  get time() {
    if (this.#began === null) return this.#from;
    const elapsed = this.#elapsed(context.currentTime - (context.outputLatency ?? 0));
    if (!this.#loop) return elapsed;
    const [first, last] = this.#loop;
    return first + ((elapsed - first) % (last - first));
  }

  set levels(levels) {
    this.#levels = levels;
    this.#voices.forEach(({ gain }, voice) => gain.setTargetAtTime(levels[voice], context.currentTime, FADE));
  }

  stop() {
    this.#stopped = true;
    clearInterval(this.#timer);
    this.levels = this.#levels.map(() => 0);
    setTimeout(() => this.#voices.forEach((voice) => voice.disconnect()), 200);
  }
}
