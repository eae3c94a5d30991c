// The work in hand, its history and its view. Every change waits its turn, so none is overtaken.
// Events: "opened" for another work, and "shown" whenever the work or its view may have changed.

import { Cancelled, Engine, Refusal } from "./engine.js";
import { complain, manifest, part } from "./page.js";
import { save } from "./shelf.js";

/** @typedef {import("./types.js").Work} Work */
/** @typedef {import("./types.js").View} View */
/** @typedef {import("./shelf.js").Saved} Saved */

const MOST_UNDONE = 200;
// Typing with shorter pauses than this is undone in one step.
const TYPING_MILLISECONDS = 1500;

const settingText = (/** @type {Work | null} */ work) => JSON.stringify(work?.setting);

export class Session extends EventTarget {
  engine = new Engine();
  /** @type {Work | null} */
  work = null;
  /** @type {Work | null} Another version, which is shown in the work's place while it is tried. */
  trial = null;
  /** @type {View | null} */
  view = null;
  /** Why typed text cannot be shown. The last view that could be stays. */
  refusal = "";
  /** @type {Work | null} The one whose setting was last replaced, and saved as a work of its own. */
  earlier = null;
  /** @type {Set<string>} Settings that need no such saving: they have had it, or are as just read. */
  #recoverable = new Set();
  #layout = "wide";
  /** @type {WeakMap<Work, View | null>} */
  #views = new WeakMap();
  /** @type {WeakSet<Work>} Those whose text has not been read yet. */
  #typed = new WeakSet();
  /** @type {Work[]} */
  #past = [];
  /** @type {Work[]} */
  #future = [];
  /** @type {Saved | null} */
  #saved = null;
  #isUnsaved = false;
  #typedAt = -Infinity;
  #queue = Promise.resolve();
  #waiting = 0;

  get canUndo() { return this.#past.length > 0; }
  get canRedo() { return this.#future.length > 0; }
  get isIdle() { return this.#waiting === 0; }
  get shown() { return this.trial ?? this.work; }
  /** A stored view is shown, before the runtime has started, only if this has not changed. */
  get #edition() { return `${manifest.shellDigest} ${this.#layout}`; }

  /** @param {string} layout */
  set layout(layout) {
    if (layout === this.#layout) return;
    [this.#layout, this.#views] = [layout, new WeakMap()];
    if (this.work) this.inTurn(() => {});
  }

  /**
   * Runs a task after all earlier ones. The last in a row brings the page up to date.
   * @param {() => unknown} task
   */
  inTurn(task) {
    const tell = (/** @type {unknown} */ error) => error instanceof Cancelled || complain(error);
    this.#waiting++;
    part("studio").setAttribute("aria-busy", "true");
    this.#queue = this.#queue.then(async () => {
      await Promise.resolve().then(task).catch(tell);
      if (this.#waiting === 1) await this.#catchUp().catch(tell);
      if (this.#isUnsaved && this.#waiting === 1) await this.#save();
      this.#waiting--;
      this.dispatchEvent(new Event("shown"));
      part("studio").setAttribute("aria-busy", String(!this.isIdle));
    });
    return this.#queue;
  }

  /**
   * @param {string} action
   * @param {Work | null} work
   * @param {Record<string, unknown>} [given]
   * @param {string} [label]
   */
  ask(action, work, given = {}, label = "") {
    return this.engine.call({ action, work, layout: this.#layout, ...given }, label);
  }

  /** @type {(...request: Parameters<Session["ask"]>) => Promise<{ work: Work, replacesSetting: boolean }>} */
  async #edited(...request) {
    const views = this.#views;
    const { work, view, replacesSetting } = await this.ask(...request);
    views.set(work, view);
    return { work, replacesSetting };
  }

  async #catchUp() {
    const [work, views] = [this.shown, this.#views];
    if (!work) return;
    if (!views.has(work)) {
      try {
        const answer = await this.ask(this.#typed.has(work) ? "readAfresh" : "show", work);
        // Text with several voices is checked as it is typed.
        if (this.#typed.delete(work)) {
          work.setting = answer.work.setting;
          if (work.setting) this.#recoverable = new Set([settingText(work)]);
        }
        views.set(work, answer.view);
      } catch (error) {
        if (!(error instanceof Refusal && work.origin.kind === "abc" && !work.setting)) throw error;
        this.refusal = error.message;
        return;
      }
    }
    [this.view, this.refusal] = [views.get(work) ?? null, ""];
  }

  /** @returns {Promise<boolean>} Whether it was stored. */
  async #save(isEarlier = false) {
    if (!this.work) return false;
    this.#isUnsaved = false;
    try {
      const [title, view] = [this.view?.title || this.work.origin.name, this.#views.get(this.work)];
      this.#saved = await save({ work: this.work, title, isEarlier, preview: view ? [this.#edition, view] : undefined }, this.#saved);
      history.replaceState({ id: this.#saved.id }, "", location.pathname);
      return true;
    } catch {
      complain("This browser cannot store your work. Download it or copy its link before you leave.");
      return false;
    }
  }

  /**
   * Leaves the work on the shelf as it is, so that `next` is saved beside it and not over it.
   * @param {Work} next
   */
  async #putAsideFor(next) {
    const [work, text] = [this.work, settingText(this.work)];
    if (!work?.setting || text === settingText(next) || this.#recoverable.has(text)) return;
    this.earlier = (await this.#save(true)) ? work : null;
    if (this.earlier) this.#recoverable.add(text);
    this.#saved = null;
  }

  /** @param {Work} work */
  #become(work) {
    [this.work, this.trial, this.#isUnsaved] = [work, null, true];
  }

  /**
   * @param {Work} work
   * @param {boolean} [isTyping]
   */
  #commit(work, isTyping = false) {
    const goesOn = isTyping && performance.now() - this.#typedAt < TYPING_MILLISECONDS;
    if (this.work && !goesOn) this.#past = [...this.#past.slice(1 - MOST_UNDONE), this.work];
    this.#typedAt = isTyping ? performance.now() : -Infinity;
    this.#future = [];
    this.#become(work);
  }

  /**
   * Takes up another work, or none. It is saved when it first changes, or at once if it `isNew`.
   * @param {() => Promise<Work | null> | Work | null} bring
   * @param {{ action?: string, saved?: Saved, isNew?: boolean }} [how] `action` checks it first.
   */
  open(bring, { action, saved, isNew = false } = {}) {
    return this.inTurn(async () => {
      complain("");
      const brought = await bring();
      const [edition, preview] = saved?.preview ?? [];
      if (brought && preview && edition === this.#edition) this.#views.set(brought, preview);
      const work = action && !(brought && this.#views.has(brought)) ? (await this.#edited(action, brought)).work : brought;
      if (this.#isUnsaved) await this.#save();
      [this.work, this.trial, this.#saved, this.#isUnsaved] = [work, null, saved ?? null, isNew];
      [this.view, this.refusal] = [(work && this.#views.get(work)) ?? null, ""];
      [this.#past, this.#future, this.#typedAt] = [[], [], -Infinity];
      [this.earlier, this.#recoverable] = [null, new Set(isNew ? [settingText(work)] : [])];
      if (saved || !work) history.replaceState({ id: saved?.id ?? "" }, "", location.pathname);
      this.dispatchEvent(new Event("opened"));
      this.dispatchEvent(new Event("shown"));
    });
  }

  /**
   * Has Python change what is shown.
   * @param {string} action
   * @param {Record<string, unknown> | (() => Record<string, unknown>)} [given]
   * @param {string} [label]
   * @param {(reason: string) => void} [refuse] Shows why it cannot be done.
   */
  change(action, given = {}, label = "", refuse = complain) {
    return this.inTurn(async () => {
      if (!this.shown) return;
      complain("");
      try {
        const { work, replacesSetting } = await this.#edited(action, this.shown, typeof given === "function" ? given() : given, label);
        if (replacesSetting) await this.#putAsideFor(work);
        this.#commit(work);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refuse(error.message);
      }
      await this.#catchUp();
    });
  }

  /**
   * Changes the tune itself, which sets any setting aside.
   * @param {(content: any) => any} change From the origin's content to the new one.
   * @param {boolean} [isTyping]
   */
  rewrite(change, isTyping = false) {
    return this.inTurn(async () => {
      if (!this.work) return;
      const origin = { ...this.work.origin, content: change(this.work.origin.content) };
      const work = { ...this.work, origin, setting: null };
      await this.#putAsideFor(work);
      if (isTyping) this.#typed.add(work);
      this.#commit(work, isTyping);
    });
  }

  /** @param {Work | null} version */
  tryOut(version) {
    return this.inTurn(() => (this.trial = version));
  }

  keepTrial() {
    return this.inTurn(() => this.trial && this.#commit(this.trial));
  }

  /** @param {"undo" | "redo"} way */
  step(way) {
    return this.inTurn(() => {
      const [from, to] = way === "undo" ? [this.#past, this.#future] : [this.#future, this.#past];
      const work = from.pop();
      if (!work || !this.work) return;
      complain("");
      to.push(this.work);
      [this.#typedAt, this.earlier] = [-Infinity, null];
      this.#become(work);
    });
  }
}
