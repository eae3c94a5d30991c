// One piece's sound: its MP3 where there is one and nothing is altered, or else the note bank.
// Events: "play", "pause", "ended", "time" (each frame while playing) and "failed".

import { Sampler } from "./sampler.js";

let latest;

class Recording {
  constructor(audio, from) {
    this.audio = audio;
    audio.currentTime = from;
  }

  start() {
    if (this.audio.error) {
      const from = this.time;
      this.audio.load();
      this.audio.currentTime = from;
    }
    return this.audio.play();
  }

  get time() {
    return this.audio.currentTime;
  }

  stop() {
    this.audio.pause();
  }
}

export class Player extends EventTarget {
  #audio;
  #engine = null;
  #time = 0;
  #frame;
  #practice = { speed: 1, loop: null, levels: [1, 1, 1, 1] };

  constructor(timeline, audio = null) {
    super();
    this.timeline = timeline;
    this.#audio = audio;
    // Media keys and telephone calls work the element directly.
    audio?.addEventListener("play", () => {
      if (!audio.paused) this.play();
      if (this.#engine instanceof Sampler) audio.pause();
    });
    audio?.addEventListener("pause", () => {
      if (!(this.#engine instanceof Recording) || !audio.paused) return;
      if (audio.ended) this.#finish();
      else this.pause();
    });
  }

  get playing() { return this.#engine !== null; }
  get seconds() { return this.timeline.seconds; }
  get time() { return this.#engine?.time ?? this.#time; }
  get tick() { return this.timeline.tickAt(this.time); }

  #tell(type) {
    this.dispatchEvent(new Event(type));
  }

  #start() {
    const { speed, loop, levels } = this.#practice;
    const isPlain = speed === 1 && !loop && levels.every((level) => level === 1);
    const engine = this.#audio && isPlain
      ? new Recording(this.#audio, this.#time)
      : new Sampler(this.timeline, this.#time, this.#practice, () => this.#finish());
    this.#engine = engine;
    engine.start().catch(() => {
      if (this.#engine !== engine) return;
      this.pause();
      this.#tell("failed");
    });
  }

  #stop() {
    this.#time = this.time;
    this.#engine.stop();
    this.#engine = null;
  }

  #finish() {
    this.pause();
    this.seek(0);
    this.#tell("ended");
  }

  play() {
    if (this.playing) return;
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

  pause() {
    if (!this.playing) return;
    this.#stop();
    cancelAnimationFrame(this.#frame);
    this.#tell("pause");
    this.#tell("time");
  }

  /** Goes on from `time`, or from the start of the loop if that leaves it. */
  seek(time) {
    const wasPlaying = this.playing;
    if (wasPlaying) this.#stop();
    const [first, last] = this.#practice.loop ?? [0, Infinity];
    this.#time = first <= time && time < last ? Math.min(time, this.seconds - 0.01) : first;
    if (wasPlaying) this.#start();
    this.#tell("time");
  }

  /** `levels` has a gain for each voice; `phrase` is the index of one to loop, or null. */
  practise({ speed, levels, phrase }) {
    const [before, time] = [this.#practice, this.time];
    const loop = this.timeline.phrases[phrase] ?? null;
    this.#practice = { speed, levels, loop };
    const runsOn = this.#engine instanceof Sampler && speed === before.speed && loop === before.loop;
    if (runsOn) this.#engine.levels = levels;
    else this.seek(time);
  }

  /** Changes to another setting of the same bars, at the same place. */
  changeTo(timeline, recording) {
    const wasPlaying = this.playing;
    this.pause();
    const phrase = this.timeline.phrases.indexOf(this.#practice.loop);
    const time = this.#time && timeline.timeAt(this.timeline.positionAt(this.#time));
    this.timeline = timeline;
    this.#practice.loop = timeline.phrases[phrase] ?? null;
    if (this.#audio) this.#audio.src = recording;
    this.seek(time);
    if (wasPlaying) this.play();
  }
}
