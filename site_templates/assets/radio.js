// Plays one piece after another through one audio element, which phones keep alive when locked.
// Events: a Player's, and "tuned" on a new piece.

import { SITE } from "./files.js";
import { Player } from "./player.js";
import { timelineIn } from "./timeline.js";

// Past this many seconds, "previous" first goes back to the start.
const RESTART_AFTER = 3;

export const folderOf = (piece) => new URL(`pieces/${piece.id}/`, SITE).href;

async function soundOf(piece) {
  return { timeline: await timelineIn(folderOf(piece)), recording: piece.recorded && `${folderOf(piece)}piece.mp3` };
}

export class Radio extends Player {
  piece = null;
  #programme;
  #turn = 0;

  /** `programme` is an async function from a piece and a step of 1 or -1 to the piece to play then. */
  constructor(audio, station, programme) {
    super(null, audio);
    this.station = station;
    this.#programme = programme;
    this.addEventListener("ended", () => this.next());
    for (const type of ["changed", "seeked", "play", "pause", "waiting"]) {
      this.addEventListener(type, () => this.#showPlace());
    }
    const actions = {
      play: () => this.play(),
      pause: () => this.pause(),
      nexttrack: () => this.next(),
      previoustrack: () => this.previous(),
      seekto: ({ seekTime }) => this.seek(seekTime),
    };
    for (const [name, action] of Object.entries(actions)) navigator.mediaSession?.setActionHandler(name, action);
  }

  /** Plays the piece that `choose`, which may be async, gives. With none, the last is played again. */
  tune(choose) {
    const turn = ++this.#turn;
    let piece;
    this.playFetched(async () => {
      piece ??= (await choose()) ?? this.piece;
      if (turn === this.#turn) this.#announce(piece);
      const sound = await soundOf(piece);
      // Fetched ahead, so that no wait for the network comes between two pieces.
      this.#programme(piece, 1).then((next) => next && timelineIn(folderOf(next))).catch(() => {});
      return sound;
    });
  }

  /** Gets ready for a piece that is likely to be asked for. A failure shows when it is played. */
  anticipate(piece) {
    soundOf(piece).then((sound) => this.prepare(sound)).catch(() => {});
  }

  #announce(piece) {
    const { name, genre, model } = (this.piece = piece);
    if (navigator.mediaSession) {
      const artwork = [{ src: new URL("assets/preview.png", SITE).href }];
      navigator.mediaSession.metadata = new MediaMetadata({ title: name, artist: `${genre}, by ${model}`, album: this.station, artwork });
    }
    this.dispatchEvent(new Event("tuned"));
  }

  /** For the lock screen, which would otherwise follow the element's silence. */
  #showPlace() {
    const duration = this.seconds;
    if (duration) navigator.mediaSession?.setPositionState?.({ duration, position: Math.min(this.time, duration) });
  }

  #move(step) {
    const { piece } = this;
    if (piece) this.tune(() => this.#programme(piece, step));
  }

  next() {
    this.#move(1);
  }

  previous() {
    if (this.time > RESTART_AFTER) this.seek(0);
    else this.#move(-1);
  }
}
