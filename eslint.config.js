import js from "@eslint/js";
import globals from "globals";

import unchecked from "./.ci/unchecked-scripts.json" with { type: "json" };

export default [
  // The listed scripts are older than these checks. Every other one gets them.
  { ignores: ["*/", "!{site_templates,generator,tests,benchmarks,.ci}/", ...unchecked] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error", "no-var": "error" } },
  { files: ["site_templates/**", "tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
