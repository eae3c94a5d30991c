// Typing ABC. The score follows the text, and the line that the reader refuses is marked in it.

import { element } from "../assets/dom.js";
import { byId, part } from "./page.js";

export const FIRST_TEXT = "X:1\nT:My tune\nM:4/4\nL:1/4\nK:G\nG G A B | c B HA2 | B A G F | HG4 |]\n";

/** @param {import("./session.js").Session} session */
export function offerAbc(session) {
  const [field, backdrop] = [byId("abc", HTMLTextAreaElement), part("abc-lines")];
  // A text area cannot mark its own lines, so the same text lies unseen behind it.
  const mark = () => {
    const faulty = Number(/: line (\d+)/.exec(session.refusal)?.[1]);
    const lines = field.value.split("\n").map((line, at) => element("div", { class: at + 1 === faulty && "faulty" }, line || " "));
    backdrop.replaceChildren(...lines);
  };
  field.addEventListener("input", () => {
    const text = field.value;
    session.rewrite(() => text, true);
    mark();
  });
  const show = () => {
    const origin = session.work?.origin;
    if (origin?.kind !== "abc") return;
    if (field.value !== origin.content) field.value = origin.content;
    field.setAttribute("aria-invalid", String(Boolean(session.refusal)));
    part("abc-problem").textContent = session.refusal;
    if (session.refusal) byId("abc-editor", HTMLDetailsElement).open = true;
    mark();
  };
  session.addEventListener("opened", show);
  session.addEventListener("shown", () => session.isIdle && show());
}
