// The home page: the filters, whose state is the address's query, and the radio.

import { cardFor, labelButtons, pieceOf } from "./cards.js";
import { find, neighbour } from "./catalogue.js";
import { disclose } from "./dom.js";
import { showFavourites, watchFavourites } from "./favourites.js";
import { offerInstruments } from "./instruments.js";
import { Radio, folderOf } from "./radio.js";
import { Score } from "./score.js";
import { timelineIn } from "./timeline.js";
import { bindTransport, showPlaying, toggle } from "./transport.js";

const one = (selector) => document.querySelector(selector);
const [gallery, form, list, trouble, desk] = ["#gallery", "#filters", ".cards", "#trouble", "#radio"].map(one);
const [pageSize, shards, total] = ["pageSize", "shards", "total"].map((name) => Number(gallery.dataset[name]));
const fields = [...form.querySelectorAll("[name]")];
const radio = new Radio(desk.querySelector("audio"), one(".wordmark").textContent, programme);
const showFacets = disclose(one("#more"));

let state;
let page;
let latest = 0;
// The number of a piece that was not played from the present list. The list is then taken from
// its top, and the piece is not played again on the way down.
let outsider = null;

function addressOf(number) {
  const query = new URLSearchParams(state);
  query.delete("page");
  if (number > 1) query.set("page", number);
  return `index.html${query.size ? `?${query}` : ""}`;
}

function showPager(pages, complete) {
  const [previous, label, next] = one(".pager").children;
  Object.assign(previous, { href: addressOf(page - 1), hidden: page === 1 });
  Object.assign(next, { href: addressOf(page + 1), hidden: page >= pages });
  label.textContent = `Page ${page}${complete ? ` of ${pages}` : ""}`;
}

/** A link from a piece narrows the list to its tune, which has no other control than this chip. */
function showTune(piece) {
  const chip = one("#tune");
  chip.hidden = !state.get("tune");
  chip.querySelector("span").textContent = `Tune: ${piece?.name ?? state.get("tune")}`;
}

async function search() {
  const turn = ++latest;
  const result = await find(state, shards, page * pageSize + 1).catch(() => null);
  if (turn !== latest) return;
  trouble.textContent = result ? "" : "The catalogue could not be loaded. Check the connection and try again.";
  if (!result) return;
  const isFiltered = fields.some(({ name }) => name !== "sort" && state.get(name));
  const [count, complete] = isFiltered ? [result.pieces.length, result.complete] : [total, true];
  const pages = Math.max(1, Math.ceil(count / pageSize));
  page = Math.min(page, pages);
  list.replaceChildren(...result.pieces.slice((page - 1) * pageSize, page * pageSize).map(cardFor));
  const amount = `${complete ? "" : "At least "}${count.toLocaleString("en")} piece${count === 1 ? "" : "s"}`;
  one("#count").textContent = count ? amount : "No piece matches";
  one("#play-all").disabled = !count;
  showPager(pages, complete);
  showTune(result.pieces[0]);
  showFavourites();
  showOnAir();
}

/** Another search is another programme for the radio; another page of the same one is not. */
function setState(next) {
  if (state && fields.some(({ name }) => state.get(name) !== next.get(name))) outsider = radio.piece?.number;
  state = next;
}

function readAddress() {
  setState(new URLSearchParams(location.search));
  const plainPage = /gallery-(\d+)(\.html)?$/.exec(location.pathname)?.[1];
  page = Math.max(1, parseInt(state.get("page") ?? plainPage) || 1);
  form.elements.tune.value = state.get("tune") ?? "";
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = Boolean(state.get(field.name));
    else field.value = state.get(field.name) ?? "";
  }
  if (fields.some((field) => field.closest("#facets") && state.get(field.name))) showFacets(true);
}

function readForm(isTyping) {
  const wasSearching = state.has("q");
  setState(new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  page = 1;
  // One step back undoes a whole search, not one letter of it.
  history[isTyping && wasSearching ? "replaceState" : "pushState"](null, "", addressOf(1));
  search();
}

function showOnAir() {
  for (const button of document.querySelectorAll("[data-listen]")) {
    showPlaying(button, radio.playing && pieceOf(button).id === radio.piece?.id, radio.waiting);
  }
}

/** What the radio plays next or before: it follows the search as it is now, round and round. */
async function programme(piece, step) {
  const beside = piece.number !== outsider && (await neighbour(state, shards, piece, step, outsider));
  if (beside) return beside;
  const { pieces } = await find(state, shards, 2);
  return pieces.find(({ number }) => number !== outsider) ?? pieces[0];
}

function listen(button) {
  const piece = pieceOf(button);
  if (piece.id === radio.piece?.id) return toggle(radio);
  outsider = list.contains(button) ? null : piece.number;
  radio.tune(() => piece);
}

async function showTonight(section) {
  const piece = pieceOf(section);
  const score = new Score(section.querySelector(".score"));
  try {
    score.show(...(await Promise.all([Score.fetch(folderOf(piece)), timelineIn(folderOf(piece))])));
  } catch {
    section.querySelector("img").classList.remove("without-js");
    score.container.hidden = true;
    return;
  }
  radio.addEventListener("time", () => score.follow(radio.piece?.id === piece.id ? radio.time : 0));
}

form.addEventListener("input", ({ target }) => readForm(target.name === "q"));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(readForm));
addEventListener("popstate", () => {
  readAddress();
  search();
});
one(".pager").addEventListener("click", async (event) => {
  if (!event.target.href || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // Turning the page here, and not by loading another, keeps the radio playing.
  event.preventDefault();
  page += event.target.rel === "next" ? 1 : -1;
  history.pushState(null, "", addressOf(page));
  await search();
  gallery.scrollIntoView();
  gallery.querySelector("h2").focus();
});

addEventListener("click", ({ target }) => {
  const button = target.closest?.("[data-listen]");
  if (button) listen(button);
});
for (const type of ["pointerover", "focusin"]) {
  addEventListener(type, ({ target }) => {
    const button = target.closest?.("[data-listen]");
    if (button) radio.anticipate(pieceOf(button));
  });
}
one("#play-all").addEventListener("click", () => {
  outsider = null;
  desk.hidden = false;
  radio.tune(async () => (await find(state, shards, 1)).pieces[0]);
});
one("#previous").addEventListener("click", () => radio.previous());
one("#next").addEventListener("click", () => radio.next());
radio.addEventListener("tuned", () => {
  const { name, genre, key, mode } = radio.piece;
  Object.assign(desk.querySelector("a"), { href: `${folderOf(radio.piece)}index.html`, textContent: name });
  desk.querySelector(".on-air span").textContent = `${genre} in ${key} ${mode}`;
  desk.hidden = false;
});
radio.addEventListener("failed", () => {
  desk.querySelector(".notice").textContent = "The sound could not be loaded. Check the connection and press play again.";
});
radio.addEventListener("play", () => (desk.querySelector(".notice").textContent = ""));
for (const type of ["tuned", "play", "pause", "waiting"]) radio.addEventListener(type, showOnAir);

bindTransport(desk, radio);
offerInstruments(desk, radio);
[...list.children].forEach(labelButtons);
watchFavourites(trouble);
readAddress();
if (one(".tonight")) showTonight(one(".tonight"));
if ([...fields, { name: "page" }].some(({ name }) => state.has(name))) {
  await search();
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") gallery.scrollIntoView();
}
