// One piece's sound: its MP3 where there is one and nothing is altered, or else the note bank.
// Events: "play", "pause", "ended", "time" (each frame while playing), "seeked", "waiting" (when
// that property changes), "changed" (on another timeline) and "failed".

import { silence } from "./bank.js";
import { Playhead } from "./playhead.js";
import { Sampler, loadOpening, wakeAudio } from "./sampler.js";

// The place is looked at this often. Sound that has stood still for PATIENCE looks has failed.
const WATCH_MILLISECONDS = 250;
const PATIENCE = 80;
// An MP3 that ends more than this many seconds early was cut off on its way.
const SHORTFALL = 1;

let latest;

class Recording {
  constructor(audio, playhead, url, from) {
    Object.assign(this, { audio, playhead, url, from });
  }

  start() {
    if (this.audio.getAttribute("src") === this.url) this.playhead.seek(this.from);
    else this.playhead.load(this.url, this.from);
    this.audio.loop = false;
    return this.audio.play();
  }

  get time() {
    return this.playhead.time;
  }

  stop() {}
}

export class Player extends EventTarget {
  /** Whether it should be sounding and is not yet, or no longer. */
  waiting = false;
  #audio;
  #playhead;
  #recording;
  #fetchPiece;
  #engine = null;
  #time = 0;
  #frame;
  #watch;
  #instrument = "";
  #practice = { speed: 1, loop: null, levels: [1, 1, 1, 1] };

  constructor(timeline, audio = null) {
    super();
    this.timeline = timeline;
    this.#audio = audio;
    if (!audio) return;
    this.#playhead = new Playhead(audio);
    this.#recording = audio.getAttribute("src");
    // Media keys and telephone calls work the element directly.
    audio.addEventListener("play", () => audio.paused || this.play());
    audio.addEventListener("pause", () => audio.paused && !audio.ended && !audio.error && this.pause());
    audio.addEventListener("ended", () => {
      if (!(this.#engine instanceof Recording) || !audio.ended) return;
      if (this.time < this.seconds - SHORTFALL) this.#fail();
      else this.#finish();
    });
    audio.addEventListener("error", () => this.#engine instanceof Recording && this.#fail());
  }

  get playing() { return this.#engine !== null; }
  get seconds() { return this.timeline?.seconds ?? 0; }
  get time() { return this.#engine?.time ?? this.#time; }
  get tick() { return this.timeline.tickAt(this.time); }

  /** The bank that sounds the piece. A single line keeps its own, whatever the instrument. */
  get bank() {
    return this.#bankOf(this.timeline);
  }

  #bankOf({ bank }) {
    return (bank === "chorale" && this.#instrument) || bank;
  }

  get #usesRecording() {
    const { speed, loop, levels } = this.#practice;
    const isPlain = speed === 1 && !loop && levels.every((level) => level === 1);
    return Boolean(this.#recording) && isPlain && this.bank === this.timeline.bank;
  }

  #tell(type) {
    this.dispatchEvent(new Event(type));
  }

  #start(mayUseRecording = true) {
    let engine;
    if (!this.timeline) {
      engine = { time: 0, start: () => this.#fetchThenStart(engine), stop() {} };
    } else if (mayUseRecording && this.#usesRecording) {
      engine = new Recording(this.#audio, this.#playhead, this.#recording, this.#time);
    } else {
      const [finished, failed] = [() => this.#finish(), () => this.#fail()];
      engine = new Sampler(this.timeline, this.bank, this.#time, this.#practice, finished, failed);
    }
    this.#engine = engine;
    if (!(engine instanceof Recording)) this.#holdElement();
    engine.start().catch(() => this.#engine === engine && this.#fail());
    this.#watchProgress();
  }

  async #fetchThenStart(engine) {
    // Whichever way the piece turns out to be played, iOS allows that only within this tap.
    wakeAudio();
    const { timeline, recording } = await this.#fetchPiece();
    if (this.#engine !== engine) return;
    [this.timeline, this.#recording] = [timeline, recording];
    this.#start();
    this.#tell("changed");
  }

  /** Media keys, and a locked phone's sound, last only while an element plays. So it plays silence. */
  #holdElement() {
    if (!this.#audio) return;
    if (this.#audio.src !== silence()) this.#playhead.load(silence(), 0);
    this.#audio.loop = true;
    this.#audio.play().catch(() => {});
  }

  #watchProgress() {
    let [before, still] = [this.time, 0];
    clearInterval(this.#watch);
    this.#watch = setInterval(() => {
      still = Math.abs(this.time - before) < 0.001 ? still + 1 : 0;
      before = this.time;
      this.#setWaiting(still > 0);
      if (still > PATIENCE) this.#fail();
    }, WATCH_MILLISECONDS);
  }

  #setWaiting(waiting) {
    if (waiting === this.waiting) return;
    this.waiting = waiting;
    this.#tell("waiting");
  }

  #stop() {
    this.#time = this.time;
    this.#engine.stop();
    this.#engine = null;
  }

  /** Keeps the place. An MP3 may be gone after a later night, so the bank is tried in its stead. */
  #fail() {
    if (this.#engine instanceof Recording) {
      this.#stop();
      this.#start(false);
    } else {
      this.pause();
      this.#tell("failed");
    }
  }

  #finish() {
    this.pause();
    this.#moveTo(0);
    this.#tell("ended");
  }

  #moveTo(time) {
    const wasPlaying = this.playing;
    if (wasPlaying) this.#stop();
    const [first, last] = this.#practice.loop ?? [0, Infinity];
    this.#time = first <= time && time < last ? Math.max(0, Math.min(time, this.seconds - 0.01)) : first;
    if (wasPlaying) this.#start();
    this.#tell("time");
  }

  play() {
    if (this.playing || !(this.timeline || this.#fetchPiece)) return;
    if (latest !== this) latest?.pause();
    latest = this;
    this.#start();
    this.#tell("play");
    const draw = () => {
      this.#frame = requestAnimationFrame(draw);
      this.#tell("time");
    };
    draw();
  }

  /** Plays, from its start, the `{ timeline, recording }` that an async function brings. */
  playFetched(fetchPiece) {
    [this.timeline, this.#fetchPiece] = [null, fetchPiece];
    this.#moveTo(0);
    this.play();
  }

  pause() {
    if (!this.playing) return;
    this.#stop();
    this.#audio?.pause();
    cancelAnimationFrame(this.#frame);
    clearInterval(this.#watch);
    this.#setWaiting(false);
    this.#tell("pause");
    this.#tell("time");
  }

  /** Goes on from `time`, or from the start of the loop if that leaves it. */
  seek(time) {
    this.#moveTo(time);
    this.#tell("seeked");
  }

  /** Fetches the first notes, so that a piece which plays from the bank can start at once. */
  prepare({ timeline, recording } = { timeline: this.timeline, recording: this.#recording }) {
    const bank = this.#bankOf(timeline);
    const needsBank = !recording || bank !== timeline.bank;
    if (needsBank && !navigator.connection?.saveData) loadOpening(timeline, bank);
  }

  /** Changes to another folder of banks/, at the same place; "" is the site's own sound. */
  set instrument(bank) {
    const before = this.timeline && this.bank;
    this.#instrument = bank;
    if (before && before !== this.bank) this.#moveTo(this.time);
  }

  /** `levels` has a gain for each voice; `phrase` is the index of one to loop, or null. */
  practise({ speed, levels, phrase }) {
    const [before, time] = [this.#practice, this.time];
    const loop = this.timeline.phrases[phrase] ?? null;
    this.#practice = { speed, levels, loop };
    if (loop && loop !== before.loop) this.seek(time);
    else if (this.#engine instanceof Sampler && speed === before.speed && loop === before.loop) this.#engine.levels = levels;
    else this.#moveTo(time);
  }

  /** Changes to another setting of the same bars, at the same place. `recording` may be left out. */
  changeTo(timeline, recording) {
    const phrase = this.timeline.phrases.indexOf(this.#practice.loop);
    const time = this.time && timeline.timeAt(this.timeline.positionAt(this.time));
    [this.timeline, this.#recording] = [timeline, this.#audio && recording];
    this.#practice = { ...this.#practice, loop: timeline.phrases[phrase] ?? null };
    this.#moveTo(time);
    this.#tell("changed");
  }
}
