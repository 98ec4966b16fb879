import js from "@eslint/js";

// The page's files are joined into one script, so `tsc`, which sees them all, finds the names that are undefined.
export default [js.configs.recommended, { rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] } }, {
  files: ["crates/**"],
  languageOptions: { sourceType: "script" },
}];
