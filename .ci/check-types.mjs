// Runs tsc, which has no way to pass over a file that a checked one imports, and so drops what it
// says of the scripts in unchecked-scripts.json.

import { spawnSync } from "node:child_process";

import unchecked from "./unchecked-scripts.json" with { type: "json" };

const { stdout, stderr, status } = spawnSync("tsc --pretty false", { shell: true, encoding: "utf8" });
const reports = stdout.split(/\n(?=\S)/).filter((report) => report.trim());
const ours = reports.filter((report) => !unchecked.some((path) => report.startsWith(`${path}(`)));
if (ours.length || (status !== 0 && !reports.length)) {
  console.error([...ours, stderr].join("\n"));
  process.exit(1);
}
