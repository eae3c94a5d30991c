// Shows whichever view the stored state calls for: the survey, a pair or the reveal.
import { element } from "../dom.js";
import { readLog } from "./log.js";
import { logPanel } from "./log-panel.js";
import { questionView } from "./question.js";
import { showReveal } from "./reveal.js";
import * as rounds from "./rounds.js";
import { onChangeElsewhere, storageTrouble } from "./shelf.js";
import { SPAN } from "./stopwatch.js";
import { byId, counted } from "./terms.js";

const QUESTIONS_VERSION = 1;
const VIEWS = ["survey", "question", "reveal"];

let questions = [];
let place = "";
let remark = "";

async function fetchQuestions() {
  const response = await fetch("questions.json", { cache: "no-cache" });
  const file = await response.json();
  if (file.version !== QUESTIONS_VERSION) throw new Error("questions.json has another version");
  questions = file.questions;
}

/** Fetch the questions again, since a night may have passed. Says whether they came. */
const caughtUp = () => fetchQuestions().then(() => true, () => false);

function showWarnings({ damaged, newer } = readLog()) {
  const trouble = storageTrouble();
  const entries = (list) => counted(list.length, "entry", "entries");
  const warnings = [
    trouble && `This browser’s storage is ${trouble}. The quiz goes on, but export your answers before you leave the page.`,
    damaged.length && `The log has ${entries(damaged)} too damaged to read. The other answers are safe.`,
    newer.length && `The log has ${entries(newer)} from a newer version of the quiz, left untouched.`,
    remark,
  ].filter(Boolean);
  // Rewriting the same words would have a screen reader say them again.
  if (warnings.join("") === byId("warnings").textContent) return;
  byId("warnings").replaceChildren(...warnings.map((text) => element("p", { class: "notice" }, text)));
}

function draw(run) {
  const finished = run ? [] : rounds.finishedRounds();
  const turn = run && rounds.turnOf(run, questions);
  const view = run ? "question" : finished.length ? "reveal" : questions.length ? "survey" : "none";
  const log = readLog();
  showQuestion(turn);
  showReveal(finished, questions, rounds.unheard(questions).length, refresh);
  showLog(log, view === "reveal");
  showWarnings(log);
  for (const name of VIEWS) byId(name).hidden = name !== view;
  byId("quiz").dataset.view = view;

  const before = place;
  place = turn?.name ?? view;
  if (before && before !== place) {
    byId("survey").querySelector("form").reset();
    byId(`${view}-heading`)?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

async function update() {
  const staleRun = () => {
    const run = rounds.openRun();
    return run && rounds.isStale(run, questions) ? run : null;
  };
  // It may be this tab's questions that are old, and not the round that another tab planned.
  const failed = staleRun() && !(await caughtUp());
  byId("failure").hidden = !failed;
  if (failed) return;
  if (staleRun() && !rounds.mend(staleRun(), questions)) {
    remark = "New music has replaced the rest of your round. The answers that you gave are kept.";
  }
  draw(rounds.openRun());
}

async function begin() {
  await caughtUp();
  remark = byId("log-message").textContent = "";
  rounds.startRound(questions);
  await update();
}

async function refresh() {
  await caughtUp();
  await update();
}

async function report(message) {
  await update();
  byId("log-message").textContent = message;
  byId("log-message").scrollIntoView({ block: "nearest" });
}

const showLog = logPanel(report, () => caughtUp().then(() => questions));
const showQuestion = questionView({
  onAnswer(recorded) {
    remark = recorded ? "" : "That pair was already answered in another tab, and the first answer stands.";
    byId("log-message").textContent = "";
    update();
  },
  onPlay() {
    remark = "";
    showWarnings();
  },
  async onFail() {
    const failed = place;
    await refresh();
    if (place === failed) remark = "A piece could not be loaded. Check the connection and play it again.";
    showWarnings();
  },
});

byId("survey").addEventListener("submit", (event) => {
  event.preventDefault();
  const { age, experience } = event.target.elements;
  rounds.introduce(age.value, experience.value);
  begin();
});
byId("again").addEventListener("click", begin);

// Without questions the log can still be exported.
const loaded = await caughtUp();
await update();
byId("failure").hidden = loaded;
showLog(readLog(), place === "reveal");
onChangeElsewhere((name) => name.startsWith(SPAN) || update());
