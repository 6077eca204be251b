// Colours for the editor. A language is a list of patterns, of which the first that matches names the token.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** @typedef {[pattern: RegExp, token: string | null, opensLine?: boolean]} Rule */

/** @param {string} list Words with white space between them. */
const oneOf = (list) => new RegExp(`^(?:${list.split(/\s+/).join("|")})\\b`);

/** @type {Rule[]} */
const EXPRESSIONS = [
  [/^\$?"(?:[^"\\]|\\.)*"?/, "string"],
  [/^\d[\d_]*(?:\.\d+)?/, "number"],
  [oneOf("true false unit"), "number"],
  [/^[A-Za-z_]\w*(?=\()/, "labelName"],
  [/^\w+/, null],
];

const PATLANG = language("#", [
  [/^make a function called\b/, "keyword"],
  [oneOf(`and assert break case class continue do elif else end ensure fn for if in include let match not or private
    require return returns rule takes then when while`), "keyword"],
  ...EXPRESSIONS,
]);

const SCHEMA = language("#", [
  [oneOf(`accepting action always choose const define do domain end ensure eventually fact goal hide include init
    invariant let negative operation output query reachable refines reject require retrieve schema state strongly
    symmetric then weakly`), "keyword", true],
  [/^\{\w+\}/, "string"],
  [oneOf("and else exists forall if implies in not or then"), "keyword"],
  ...EXPRESSIONS,
]);

const GHERKIN = language("#", [
  [/^(?:Feature|Rule|Background|Scenario(?: Outline)?|Examples?):/, "keyword", true],
  [oneOf("Given When Then And But"), "labelName", true],
  [/^(?:"[^"]*"|<\w+>|@\S+)/, "string"],
  [/^\w+/, null],
]);

const DATALOG = language("%", [[/^(?::-|not\b)/, "keyword"], ...EXPRESSIONS]);

const BY_ENDING = new Map([
  ["patlang", PATLANG], ["zschema", SCHEMA], ["feature", GHERKIN], ["dl", DATALOG], ["pl", DATALOG],
]);

const COLOURS = syntaxHighlighting(HighlightStyle.define([
  { tag: tags.keyword, color: "var(--violet)" },
  { tag: tags.labelName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: tags.number, color: "var(--amber)" },
  { tag: tags.comment, color: "var(--quiet)" },
]));

/**
 * @param {string} comment What starts one.
 * @param {Rule[]} rules
 */
function language(comment, rules) {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: comment } },
    token(stream) {
      const isFirst = stream.pos === stream.string.search(/\S/);
      if (stream.match(comment)) {
        stream.skipToEnd();
        return "comment";
      }
      const rule = rules.find(([pattern, , opensLine]) => (isFirst || !opensLine) && stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  });
}

/** @param {string} path */
export const highlighting = (path) => [COLOURS, BY_ENDING.get(path.split(".").at(-1) ?? "") ?? []];
