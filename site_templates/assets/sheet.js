// The piece page.

import { drawBand, drawPassage } from "./analysis.js";
import { offerDesk, offerKeys } from "./desk.js";
import { showFavourites, watchFavourites } from "./favourites.js";
import { fetched, once } from "./files.js";
import { fetchPiece, pieceIn } from "./piece.js";

const sheet = document.querySelector(".sheet");
const notice = sheet.querySelector(".desk .notice");
const partsOf = (page) => [...page.querySelectorAll(".sheet [data-part]")];

/** All that a page says of its own setting, so that none of it stays when another is shown. */
function settingOf(page) {
  return {
    title: page.title,
    parts: partsOf(page),
    label: page.querySelector(".score").getAttribute("aria-label"),
    recording: page.querySelector(".sheet audio")?.getAttribute("src"),
  };
}

const fetchSetting = once(async (folder) => {
  const response = await fetched(`${folder}index.html`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const name of ["href", "src"]) {
    for (const node of page.querySelectorAll(`.sheet [${name}]`)) {
      node.setAttribute(name, new URL(node.getAttribute(name), response.url));
    }
  }
  return settingOf(page);
});

/** A compact piece's score is stored packed, and few programs open that. */
function unpackDownload({ wide }) {
  const link = sheet.querySelector("a[download$='.svg.gz']");
  if (!link) return;
  link.href = URL.createObjectURL(new Blob([wide], { type: "image/svg+xml" }));
  link.download = link.download.slice(0, -".gz".length);
}

/** Lets the buttons show this setting (0) or Bach's (1). */
function offerVersions({ score, show }) {
  const own = settingOf(document);
  const folders = ["", sheet.dataset.original];
  const buttons = [...sheet.querySelectorAll("[data-version]")];
  let [shown, wanted] = [0, 0];
  const showVersion = async (version) => {
    wanted = version;
    const folder = folders[version];
    const [[engravings, timeline], setting] = await Promise.all([fetchPiece(folder), folder ? fetchSetting(folder) : own]);
    if (version !== wanted) return;
    notice.textContent = "";
    if (version === shown) return;
    shown = version;
    partsOf(document).forEach((part, index) => part.replaceWith(setting.parts[index]));
    document.title = setting.title;
    score.container.setAttribute("aria-label", setting.label);
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === version));
    show(engravings, timeline, setting.recording);
    unpackDownload(engravings);
    showFavourites();
  };
  const fail = () => (notice.textContent = "Bach’s setting could not be loaded. Check the connection.");
  buttons.forEach((button, version) => button.addEventListener("click", () => showVersion(version).catch(fail)));
}

watchFavourites(notice);
sheet.addEventListener("click", ({ target }) => target.closest("#print") && print());

const piece = await pieceIn(sheet);
const { score, player } = piece;
const showBand = () => drawBand(score, sheet.querySelector("[data-banded]")?.dataset.banded.split(" ") ?? []);
score.addEventListener("drawn", showBand);
showBand();
offerDesk(sheet, piece);
offerKeys(player);
offerVersions(piece);
unpackDownload(score.engravings);
player.prepare();
sheet.addEventListener("click", ({ target }) => {
  if (!target.dataset.passage) return;
  const [start, end] = target.dataset.passage.split(" ").map(Number);
  player.seek(player.timeline.timeOf(start));
  drawPassage(score, start, end).scrollIntoView({ block: "center" });
});
