// The buttons under the quiz: export, import, a new listener, clear.
import { element } from "../dom.js";
import { LARGEST_FILE, readExport, toCsv, toJson } from "./exchange.js";
import { addAnswer, clearLog, readLog } from "./log.js";
import { changeListener, listener, openRun, resume } from "./rounds.js";
import { byId, counted } from "./terms.js";

function download(suffix, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  // The listener's id is in the name, so that a class's files can share a folder.
  element("a", { href, download: `fermata-quiz-${listener().person ?? "log"}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function importFile(file, questions) {
  const { refusal, answers, damaged } =
    file.size > LARGEST_FILE
      ? { refusal: `it is larger than ${LARGEST_FILE / 1e6} MB` }
      : readExport(await file.text());
  if (refusal) return `Nothing was imported from ${file.name}: ${refusal}.`;
  const added = answers.filter(addAnswer).length;
  const parts = [`Imported ${counted(added, "answer")}`];
  if (added < answers.length) parts.push(`${answers.length - added} already here`);
  if (damaged) parts.push(`${damaged} damaged and left out`);
  return `${parts.join("; ")}. ${resume(answers, await questions())}`;
}

/** `report` is given what has happened, and `questions` fetches the night's questions. */
export function logPanel(report, questions) {
  const on = (id, action) => byId(id).addEventListener("click", action);

  on("export-json", () => download("json", "application/json", toJson(readLog())));
  on("export-csv", () => download("csv", "text/csv", toCsv(readLog())));
  on("import", () => byId("import-file").click());
  byId("import-file").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    if (file) report(await importFile(file, questions).catch(() => `${file.name} could not be read.`));
    target.value = "";
  });
  on("new-listener", () => {
    const loss = openRun() ? " The round in progress cannot be finished afterwards." : "";
    if (!confirm(`Hand the quiz to someone else? The answers so far are kept.${loss}`)) return;
    changeListener();
    report("Ready for a new listener.");
  });
  on("clear", () => {
    if (!confirm("Delete every answer in this browser? Only an export can bring them back.")) return;
    clearLog();
    report("The log is cleared.");
  });

  return function show({ answers, damaged, newer }, isRevealed = false) {
    const people = new Set(answers.map((answer) => answer.person)).size;
    const whose = people > 1 ? ` from ${people} listeners` : "";
    byId("log").hidden = false;
    // When a round is over, these are what the listener, or the next one, looks for first.
    const home = byId(isRevealed ? "reveal-actions" : "log-actions");
    if (!home.contains(byId("handover"))) home.prepend(byId("handover"));
    byId("log-count").textContent = `This browser holds ${counted(answers.length, "answer")}${whose}.`;
    byId("export-json").disabled = !(answers.length + damaged.length + newer.length);
    byId("export-csv").disabled = !answers.length;
    byId("new-listener").hidden = !listener().age;
  };
}
