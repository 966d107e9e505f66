import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc finds undefined names, and it knows the browser's own.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
];
