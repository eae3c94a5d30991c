// The place in an audio element, which holds even when it is set before the sound has loaded.
// WebKit drops such a seek, and any other until it knows the duration, which may be some moments
// after "playing". So the seek is made again until it has held.

const TOLERANCE_SECONDS = 0.2;
// Sound that has run this far from its beginning and still cannot seek is left to play.
const LONGEST_WAIT_SECONDS = 2;
const STALL_MILLISECONDS = 600;

export class Playhead {
  #audio;
  /** @type {number | null} */
  #pending = null;

  /** @param {HTMLAudioElement} audio */
  constructor(audio) {
    this.#audio = audio;
    for (const type of ["playing", "durationchange", "timeupdate"]) {
      audio.addEventListener(type, () => audio.paused || this.#catchUp());
    }
    audio.addEventListener("seeked", () => this.#restartIfStalled());
    audio.addEventListener("ended", () => this.#settle());
  }

  #catchUp() {
    const { currentTime, readyState, seekable, seeking } = this.#audio;
    const wanted = this.#pending;
    if (wanted === null || seeking || readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return;
    if (currentTime >= Math.min(wanted - TOLERANCE_SECONDS, LONGEST_WAIT_SECONDS)) return this.#settle();
    // The piece's beginning is playing meanwhile, and must not be heard.
    this.#audio.muted = true;
    if (seekable.length && seekable.end(seekable.length - 1) >= wanted) this.#audio.currentTime = wanted;
  }

  // After a seek made as it starts, WebKit now and then stands still and says that it is playing.
  #restartIfStalled() {
    const audio = this.#audio;
    const place = audio.currentTime;
    setTimeout(() => {
      const shouldMove = !audio.paused && !audio.seeking && audio.readyState >= HTMLMediaElement.HAVE_FUTURE_DATA;
      if (!shouldMove || Math.abs(audio.currentTime - place) > 0.01) return;
      audio.pause();
      audio.play().catch(() => {}); // a later load or pause has taken over
    }, STALL_MILLISECONDS);
  }

  #settle() {
    this.#pending = null;
    this.#audio.muted = false;
  }

  get time() {
    return this.#pending ?? this.#audio.currentTime;
  }

  /** @param {number} time */
  seek(time) {
    if (this.#pending !== null || !this.#audio.played.length) this.#pending = time;
    this.#audio.currentTime = time;
  }

  /**
   * Loads a sound afresh, to be played from `time`.
   * @param {string} url
   * @param {number} time
   */
  load(url, time) {
    this.#audio.src = url;
    this.#audio.currentTime = this.#pending = time;
  }
}
