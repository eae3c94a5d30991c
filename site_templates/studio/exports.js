// Taking the work away: files, the printed handout and a link.

import { mixDown } from "../assets/bank.js";
import { element } from "../assets/dom.js";
import { fromBase64, linkTo } from "./links.js";
import { byId, onClick, part, showProgress } from "./page.js";

const MEDIA_TYPES = { musicxml: "application/vnd.recordare.musicxml+xml", mid: "audio/midi" };
const LONGEST_NAME = 80;

/**
 * @param {import("./session.js").Session} session
 * @param {import("./stage.js").Stage} stage
 */
export function offerExports(session, stage) {
  /**
   * @param {Blob} blob
   * @param {string} suffix
   */
  const download = (blob, suffix) => {
    const name = (session.view?.title ?? "").replace(/[\\/:*?"<>|]+/g, " ").replace(/^[\s.]+/, "").slice(0, LONGEST_NAME).trim();
    const href = URL.createObjectURL(blob);
    element("a", { href, download: `${name || "setting"}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  for (const [format, type] of Object.entries(MEDIA_TYPES)) {
    const make = async () => fromBase64(await session.ask("file", session.shown, { format }));
    onClick(`download-${format}`, () => session.inTurn(async () => download(new Blob([await make()], { type }), format)));
  }

  const record = async () => {
    const player = stage.piece?.player;
    if (!player) return;
    showProgress("Recording");
    try {
      download(await mixDown(player.timeline, player.bank), "wav");
    } catch {
      throw new Error("The sound could not be loaded. Check the connection and try again.");
    } finally {
      showProgress("");
    }
  };
  onClick("download-wav", () => session.inTurn(record));

  // As images, the pages share no ids with the score on the screen.
  const printHandout = async () => {
    const paper = byId("paper", HTMLSelectElement).value;
    /** @type {string[]} */
    const pages = await session.ask("handout", session.shown, { paper }, "Laying out the handout");
    const images = pages.map((page) => element("img", { alt: "", src: `data:image/svg+xml,${encodeURIComponent(page)}` }));
    part("handout").dataset.paper = paper;
    part("handout").replaceChildren(...images);
    await Promise.all(images.map((image) => image.decode()));
    print();
  };
  onClick("print", () => session.inTurn(printHandout));
  if (/-(US|CA|MX|PH)$/.test(navigator.language)) byId("paper", HTMLSelectElement).value = "letter";

  const field = byId("link", HTMLInputElement);
  const copyLink = async () => {
    field.value = await linkTo(await session.ask("link", session.shown));
    part("link-field").hidden = false;
    field.select();
    // Safari allows copying only within the tap itself, and plain HTTP not at all.
    const isCopied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
    part("link-news").textContent = isCopied ? "Copied. The notes are in the link itself." : "Copy this link. The notes are in it.";
  };
  onClick("copy-link", () => session.inTurn(copyLink));

  let shown = session.shown;
  session.addEventListener("shown", () => {
    if (shown === session.shown) return;
    shown = session.shown;
    part("link-field").hidden = true;
    part("handout").replaceChildren();
  });
}
