// The note bank: the recordings of single notes from which the MP3s are mixed too.

import { SITE, fetched, once } from "./files.js";

const VERSION = 1;

const described = once(async (folder) => {
  const bank = await (await fetched(`${folder}bank.json`)).json();
  if (bank.version > VERSION) throw new Error("the site has changed; reload the page");
  return bank;
});

const decoded = once(async (url) => {
  const { rate } = await described(new URL(".", url).href);
  const data = await (await fetched(url)).arrayBuffer();
  return new OfflineAudioContext(2, 1, rate).decodeAudioData(data);
});

class Bank {
  constructor(facts, buffers) {
    Object.assign(this, facts, { buffers });
  }

  /** Sounds a note into `output` from `start` to `end`, leaving out its first `skip` seconds. */
  strike(output, pitch, gain, start, end, skip = 0) {
    const level = gain * this.gain;
    const source = new AudioBufferSourceNode(output.context, { buffer: this.buffers.get(pitch) });
    if (this.loop) [source.loop, source.loopStart, source.loopEnd] = [true, ...this.loop];
    const damper = new GainNode(output.context, { gain: level });
    damper.gain.setValueCurveAtTime(this.release.map((share) => share * level), end, this.release_seconds);
    source.connect(damper).connect(output);
    source.start(start, skip);
    source.stop(end + this.release_seconds);
  }
}

/** The bank of a piece, with only the pitches that it uses. */
export async function bankFor(timeline) {
  const folder = new URL(`banks/${timeline.bank}/`, SITE).href;
  const facts = await described(folder);
  const load = async (pitch) => {
    let held = pitch;
    while (held < facts.lowest) held += 12;
    while (held > facts.highest) held -= 12;
    return [pitch, await decoded(`${folder}${held}.mp3`)];
  };
  const pitches = new Set(timeline.notes.map(([, pitch]) => pitch));
  return new Bank(facts, new Map(await Promise.all([...pitches].map(load))));
}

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

/** A whole piece as a sound file, for an audio element where the site has no MP3. */
export async function mixDown(timeline) {
  const bank = await bankFor(timeline);
  const context = new OfflineAudioContext(2, Math.ceil(timeline.seconds * bank.rate), bank.rate);
  for (const [, pitch, start, end, gain] of timeline.notes) {
    bank.strike(context.destination, pitch, gain, start, end);
  }
  return waveFile(await context.startRendering());
}
