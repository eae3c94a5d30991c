// The place in an audio element, which holds even when it is set before the sound has loaded.
// WebKit drops such a seek, and one on "loadedmetadata" too, so it is made again once sound comes.

const TOLERANCE_SECONDS = 0.2;

export class Playhead {
  #audio;
  /** @type {number | null} */
  #pending = null;

  /** @param {HTMLAudioElement} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("playing", () => {
      const wanted = this.#pending;
      this.#pending = null;
      if (wanted !== null && audio.currentTime < wanted - TOLERANCE_SECONDS) audio.currentTime = wanted;
    });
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
