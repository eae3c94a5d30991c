// The studio's page. All its musical work is done by generator/studio/, in worker.js.

import { offerAbc } from "./abc.js";
import { followState, offerBench } from "./bench.js";
import { offerEditing } from "./editing.js";
import { offerExports } from "./exports.js";
import { offerKeyboard } from "./keyboard.js";
import { keepForOffline } from "./offline.js";
import { complain, onClick, part } from "./page.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";
import { offerWelcome } from "./welcome.js";

const session = new Session();
const { engine } = session;
followState(session);
const stage = new Stage(session);

// The tools ride on the player's desk, which stays at the foot of the window.
document.querySelector(".desk")?.prepend(part("tools"));
offerBench(session, stage);
offerEditing(session, stage);
offerKeyboard(session, stage);
offerAbc(session);
offerExports(session, stage);
onClick("cancel", () => engine.cancel());
engine.addEventListener("failed", (event) => complain(/** @type {CustomEvent} */ (event).detail));
// Without it the studio still works, only not offline.
engine.addEventListener("ready", () => keepForOffline().catch(() => {}), { once: true });
engine.start();
offerWelcome(session);
