// The note bank: the recordings of single notes from which the MP3s are mixed too.

import { SITE, fetched, once } from "./files.js";

const VERSION = 1;
const AT_ONCE = 3;

class Bank {
  #buffers = new Map();
  #decoded;

  constructor(folder, facts) {
    Object.assign(this, facts);
    this.#decoded = once(async (pitch) => {
      const data = await (await fetched(`${folder}${pitch}.mp3`)).arrayBuffer();
      this.#buffers.set(pitch, await new OfflineAudioContext(2, 1, this.rate).decodeAudioData(data));
    });
  }

  /** A pitch that the instrument lacks is played in the nearest octave that it has. */
  #held(pitch) {
    while (pitch < this.lowest) pitch += 12;
    while (pitch > this.highest) pitch -= 12;
    return pitch;
  }

  has(pitch) {
    return this.#buffers.has(this.#held(pitch));
  }

  load(pitches) {
    return Promise.all(pitches.map((pitch) => this.#decoded(this.#held(pitch))));
  }

  /** Loads a few at a time, so that a slow connection brings the first first. A failure ends it. */
  loadInTurn(pitches) {
    const waiting = new Set(pitches).values();
    const work = async () => {
      for (const pitch of waiting) await this.load([pitch]);
    };
    for (let count = 0; count < AT_ONCE; count++) work().catch(() => {});
  }

  /** Sounds a note into `output` from `start` to `end`, leaving out its first `skip` seconds. */
  strike(output, pitch, gain, start, end, skip = 0) {
    const level = gain * this.gain;
    const source = new AudioBufferSourceNode(output.context, { buffer: this.#buffers.get(this.#held(pitch)) });
    if (this.loop) [source.loop, source.loopStart, source.loopEnd] = [true, ...this.loop];
    const damper = new GainNode(output.context, { gain: level });
    damper.gain.setValueCurveAtTime(this.release.map((share) => share * level), end, this.release_seconds);
    source.connect(damper).connect(output);
    source.start(start, skip);
    source.stop(end + this.release_seconds);
  }
}

/** The bank in a folder of banks/. None of its notes is fetched until it is asked for. */
export const bankNamed = once(async (name) => {
  const folder = new URL(`banks/${name}/`, SITE).href;
  const facts = await (await fetched(`${folder}bank.json`)).json();
  if (facts.version > VERSION) throw new Error("the site has changed; reload the page");
  return new Bank(folder, facts);
});

function waveFile(sound) {
  const [left, right] = [0, 1].map((channel) => sound.getChannelData(channel));
  const samples = new Int16Array(2 * sound.length);
  for (let at = 0; at < sound.length; at++) {
    samples[2 * at] = 32767 * Math.max(-1, Math.min(1, left[at]));
    samples[2 * at + 1] = 32767 * Math.max(-1, Math.min(1, right[at]));
  }
  const { sampleRate } = sound;
  const header = [
    "RIFF", Uint32Array.of(36 + samples.byteLength), "WAVEfmt ", Uint32Array.of(16),
    Uint16Array.of(1, 2), Uint32Array.of(sampleRate, 4 * sampleRate), Uint16Array.of(4, 16),
    "data", Uint32Array.of(samples.byteLength),
  ];
  return new Blob([...header, samples], { type: "audio/wav" });
}

let silentFile;

/** The address of ten seconds of silence. Browsers give media keys to nothing much shorter. */
export function silence() {
  silentFile ??= URL.createObjectURL(waveFile(new AudioBuffer({ numberOfChannels: 2, sampleRate: 8000, length: 80_000 })));
  return silentFile;
}

/** A whole piece as a WAV file. */
export async function mixDown(timeline, bankName = timeline.bank) {
  const bank = await bankNamed(bankName);
  await bank.load(timeline.notes.map(([, pitch]) => pitch));
  const context = new OfflineAudioContext(2, Math.ceil(timeline.seconds * bank.rate), bank.rate);
  for (const [, pitch, start, end, gain] of timeline.notes) {
    bank.strike(context.destination, pitch, gain, start, end);
  }
  return waveFile(await context.startRendering());
}
