// Plays one piece after another through one audio element, which phones keep alive when locked.
// Events: "tuned" on a new piece, "play", "pause", "time" and "failed".

import { mixDown } from "./bank.js";
import { SITE } from "./files.js";
import { timelineIn } from "./timeline.js";

// Past this many seconds, "previous" first goes back to the start.
const RESTART_AFTER = 3;

export const folderOf = (piece) => new URL(`pieces/${piece.id}/`, SITE).href;

export class Radio extends EventTarget {
  piece = null;
  #audio;
  #programme;
  #place = 0;
  #turn = 0;
  #frame;

  constructor(audio, station) {
    super();
    this.#audio = audio;
    this.station = station;
    const draw = () => {
      cancelAnimationFrame(this.#frame);
      if (this.playing) this.#frame = requestAnimationFrame(draw);
      this.#tell("time");
    };
    for (const type of ["play", "pause"]) audio.addEventListener(type, () => this.#tell(type));
    for (const type of ["play", "pause", "seeking"]) audio.addEventListener(type, draw);
    audio.addEventListener("ended", () => this.next());
    audio.addEventListener("error", () => this.#fail());
    const actions = {
      play: () => this.play(),
      pause: () => this.pause(),
      nexttrack: () => this.next(),
      previoustrack: () => this.previous(),
      seekto: ({ seekTime }) => this.seek(seekTime),
    };
    for (const [name, action] of Object.entries(actions)) navigator.mediaSession?.setActionHandler(name, action);
  }

  get playing() { return !this.#audio.paused; }
  get time() { return this.#audio.currentTime; }
  get seconds() { return this.piece?.seconds ?? 0; }

  #tell(type) {
    this.dispatchEvent(new Event(type));
  }

  #fail() {
    this.pause();
    this.#tell("failed");
  }

  /**
   * Plays `piece`, and then goes on through `programme`, an async function from a place to the
   * piece there, if any. `place` is where `piece` stands in it.
   */
  start(piece, programme, place) {
    this.#programme = programme;
    this.#tune(piece, place);
  }

  async #tune(piece, place) {
    const turn = ++this.#turn;
    const audio = this.#audio;
    [this.piece, this.#place] = [piece, place];
    if (audio.src.startsWith("blob:")) URL.revokeObjectURL(audio.src);
    audio.pause();
    // Loading within the tap is what lets iOS play later, once an old piece has been mixed.
    audio.removeAttribute("src");
    audio.load();
    this.#announce(piece);
    try {
      const mix = piece.recorded ? null : await mixDown(await timelineIn(folderOf(piece)));
      if (turn !== this.#turn) return;
      audio.src = mix ? URL.createObjectURL(mix) : `${folderOf(piece)}piece.mp3`;
      this.play();
    } catch {
      if (turn === this.#turn) this.#fail();
    }
  }

  #announce({ name, genre, model }) {
    if (navigator.mediaSession) {
      const artwork = [{ src: new URL("assets/preview.png", SITE).href }];
      navigator.mediaSession.metadata = new MediaMetadata({ title: name, artist: `${genre}, by ${model}`, album: this.station, artwork });
    }
    this.#tell("tuned");
    this.#tell("time");
  }

  async #move(step) {
    if (!this.piece) return;
    const turn = this.#turn;
    try {
      const place = Math.max(0, this.#place + step);
      const [piece, first] = [await this.#programme(place), await this.#programme(0)];
      if (turn !== this.#turn || !first) return;
      this.#tune(piece ?? first, piece ? place : 0);
    } catch {
      this.#fail();
    }
  }

  next() {
    this.#move(1);
  }

  previous() {
    if (this.time > RESTART_AFTER) this.seek(0);
    else this.#move(-1);
  }

  play() {
    if (!this.piece) return;
    if (!this.#audio.src || this.#audio.error) this.#tune(this.piece, this.#place);
    // A refusal leaves it paused, and a bad file raises the element's own error event.
    else this.#audio.play().catch(() => {});
  }

  pause() {
    this.#audio.pause();
  }

  seek(time) {
    this.#audio.currentTime = time;
  }
}
