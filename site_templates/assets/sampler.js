// Plays a timeline live from the note bank, at any speed and balance, once or round a loop.

import { bankNamed } from "./bank.js";

const LEAD = 0.06;
// Timers in a background tab may fire only once a second.
const LOOK_AHEAD = 1.5;
const STEP = 0.1;
const FADE = 0.015;
// Seconds of music that are loaded before starting, and before going on after running dry.
const OPENING = 1;
const REFILL = 4;
// Firefox on Linux can freeze for good if it is asked for its latency while another stream opens.
const MAY_ASK_LATENCY = !/Linux.*Firefox/.test(navigator.userAgent);

let context;

/** Called before any wait: iOS allows sound only within a tap, and mutes all but "playback". */
export function wakeAudio() {
  if (navigator.audioSession) navigator.audioSession.type = "playback";
  context ??= new AudioContext();
  return context.resume();
}

/** The pitches that sound between two times, in the order in which they are needed. */
function pitchesIn({ notes }, from, until = Infinity) {
  return notes.filter(([, , start, end]) => from < end && start < until).map(([, pitch]) => pitch);
}

export function loadOpening(timeline, bankName) {
  // A failure shows when the piece is played.
  bankNamed(bankName).then((bank) => bank.load(pitchesIn(timeline, 0, 2 * OPENING))).catch(() => {});
}

export class Sampler {
  #timeline; #bankName; #from; #speed; #loop; #levels; #finished; #failed;
  #voices = [];
  #began = null;
  #stopped = false;
  #timer;

  constructor(timeline, bankName, from, { speed, loop, levels }, finished, failed) {
    [this.#timeline, this.#bankName, this.#from] = [timeline, bankName, from];
    [this.#speed, this.#loop, this.#levels] = [speed, loop, levels];
    [this.#finished, this.#failed] = [finished, failed];
  }

  /** Starts as soon as the first notes have come; the others load while those sound. */
  async start(ahead = OPENING) {
    const awake = wakeAudio();
    const bank = await bankNamed(this.#bankName);
    await Promise.all([bank.load(pitchesIn(this.#timeline, this.#from, this.#from + ahead)), awake]);
    if (this.#stopped) return;
    bank.loadInTurn([...pitchesIn(this.#timeline, this.#from), ...pitchesIn(this.#timeline, 0)]);
    this.#voices = this.#levels.map((gain) => new GainNode(context, { gain }));
    for (const voice of this.#voices) voice.connect(context.destination);
    this.#began = context.currentTime + LEAD;
    for (const note of this.#timeline.notes) {
      if (note[2] < this.#from && this.#from < note[3]) this.#strike(bank, note, 0);
    }
    let scheduled = this.#from;
    const advance = () => {
      const horizon = this.#elapsed(context.currentTime + LOOK_AHEAD);
      const due = [...this.#due(scheduled, horizon)];
      const missing = due.find(({ note }) => !bank.has(note[1]));
      scheduled = missing?.at ?? horizon;
      for (const { note, shift, at } of due) if (at < scheduled) this.#strike(bank, note, shift);
      if (missing && scheduled <= this.#elapsed(context.currentTime + STEP)) this.#waitAt(missing.note[2]);
      else if (this.time >= this.#timeline.seconds) this.#finished();
    };
    this.#timer = setInterval(advance, 1000 * STEP);
    advance();
  }

  /** Stands still before a note that has not come, and goes on from there when it has. */
  #waitAt(time) {
    this.#hush();
    [this.#from, this.#began] = [time, null];
    this.start(REFILL).catch(() => this.#stopped || this.#failed());
  }

  /** The piece's time at a time of the context, counting on past the end of a loop. */
  #elapsed(now) {
    return this.#from + Math.max(0, now - this.#began) * this.#speed;
  }

  /** The notes that start between two such times, in order. `shift` counts the laps of a loop. */
  *#due(since, until) {
    const [first, last] = this.#loop ?? [0, Infinity];
    const lap = last - first;
    const earliest = this.#loop ? Math.floor((since - first) / lap) * lap : 0;
    for (let shift = earliest; first + shift < until; shift += lap) {
      for (const note of this.#timeline.notes) {
        const [start, at] = [note[2], note[2] + shift];
        if (since <= at && at < until && first <= start && start < last) yield { note, shift, at };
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
    const latency = (MAY_ASK_LATENCY && context.outputLatency) || 0;
    const elapsed = this.#elapsed(context.currentTime - latency);
    if (!this.#loop) return elapsed;
    const [first, last] = this.#loop;
    return first + ((elapsed - first) % (last - first));
  }

  set levels(levels) {
    this.#levels = levels;
    this.#voices.forEach(({ gain }, voice) => gain.setTargetAtTime(levels[voice], context.currentTime, FADE));
  }

  #hush() {
    const voices = this.#voices.splice(0);
    clearInterval(this.#timer);
    for (const { gain } of voices) gain.setTargetAtTime(0, context.currentTime, FADE);
    setTimeout(() => voices.forEach((voice) => voice.disconnect()), 200);
  }

  stop() {
    this.#stopped = true;
    this.#hush();
  }
}
