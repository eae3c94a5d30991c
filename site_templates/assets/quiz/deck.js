// Two tracks on one audio element, since iOS lets only an element that was tapped play.
import { Playhead } from "../playhead.js";
import { inMemory } from "./tracks.js";

/** Dispatches "change" whenever there is something new to show, "start" and "fail". */
export class Deck extends EventTarget {
  #audio;
  #playhead;
  #tracks = [];
  #linked = false;
  #asked = false;
  /** The index of the track in the element, or -1. */
  side = -1;

  constructor(audio) {
    super();
    this.#audio = audio;
    this.#playhead = new Playhead(audio);
    for (const name of ["play", "pause", "timeupdate", "durationchange"]) {
      this.#audio.addEventListener(name, () => this.#follow());
    }
    this.#audio.addEventListener("play", () => (this.#asked = true));
    // "playing" also follows a seek or a stall, and "play" alone may never lead to sound.
    this.#audio.addEventListener("playing", () => {
      if (this.#asked) this.dispatchEvent(new Event("start"));
      this.#asked = false;
    });
    this.#audio.addEventListener("error", () => this.dispatchEvent(new Event("fail")));
  }

  #follow() {
    const track = this.#tracks[this.side];
    if (track && this.#audio.readyState) {
      track.duration = this.#audio.duration;
      track.time = this.#audio.ended ? 0 : this.#playhead.time;
    }
    this.dispatchEvent(new Event("change"));
  }

  /** With `linked`, both tracks have the same tune, and a switch keeps the place. */
  load(urls, linked) {
    this.#audio.pause();
    this.#audio.removeAttribute("src");
    this.#audio.load();
    this.side = -1;
    this.#linked = linked;
    this.#tracks = urls.map((url) => ({ url, time: 0, duration: 0 }));
    for (const track of this.#tracks) this.#fetchAhead(track);
    this.#follow();
  }

  async #fetchAhead(track) {
    try {
      track.url = await inMemory(track.url);
    } catch {
      if (this.#tracks.includes(track)) this.dispatchEvent(new Event("fail"));
    }
  }

  track(side) {
    const { time = 0, duration = 0 } = this.#tracks[side] ?? {};
    return { time, duration, playing: side === this.side && !this.#audio.paused };
  }

  #select(side, time) {
    this.side = side;
    this.#tracks[side].time = time;
    this.#playhead.load(this.#tracks[side].url, time);
  }

  #play() {
    // A refusal is a newer request overtaking this one, or is reported by "error".
    this.#audio.play().catch(() => {});
  }

  toggle(side) {
    if (this.track(side).playing) return this.#audio.pause();
    if (side !== this.side || this.#audio.error) this.#select(side, this.#tracks[side].time);
    this.#play();
  }

  switch() {
    const side = this.side === 0 ? 1 : 0;
    this.#follow();
    this.#select(side, this.track(this.#linked ? this.side : side).time);
    this.#play();
  }

  seek(side, time) {
    const track = this.#tracks[side];
    if (!track) return;
    track.time = Math.max(0, Math.min(time, track.duration));
    if (side === this.side) this.#playhead.seek(track.time);
    this.dispatchEvent(new Event("change"));
  }
}
