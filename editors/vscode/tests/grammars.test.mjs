// Runs the grammars in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const file = (path) => new URL(path, import.meta.url);

await oniguruma.loadWASM(readFileSync(file("../node_modules/vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(readFileSync(file(`../syntaxes/${scope.split(".")[1]}.tmLanguage.json`))),
});

// For each language: a line, a piece of it, and how that piece's innermost scope starts.
const CASES = {
  patlang: [
    ["make a function called mean takes xs returns r", "mean", "entity.name.function"],
    ["make a function called mean takes xs returns r", "returns", "keyword"],
    ["let end = 1", "end", "variable"],
    ["if a then b end", "end", "keyword"],
    ["x.class + {if: 1}", "class", "variable"],
    ["x.class + {if: 1}", "if", "variable"],
    ["not_found? or x1", "not_found?", "variable"],
    ['"a \\" # b" # c', " # b", "string"],
    ['"a \\" # b" # c', "# c", "comment"],
    ['$"{{ {f({k: "}"})} é" + 2.5e3', "f", "entity.name.function"],
    ['$"{{ {f({k: "}"})} é" + 2.5e3', " é", "string"],
    ['$"{{ {f({k: "}"})} é" + 2.5e3', "2.5e3", "constant.numeric"],
  ],
  zschema: [
    ["operation Buy(n in s)", "Buy", "entity.name.function"],
    ["  ensure n' == state", "n'", "variable.other.constant.primed"],
    ["  ensure n' == state", "state", "variable"],
    ['fact "door" #1 is {how} => x # why', '"door" #1 is ', "string.unquoted"],
    ['fact "door" #1 is {how} => x # why', "{how}", "variable.parameter"],
    ['fact "door" #1 is {how} => x # why', "# why", "comment"],
    ["    then total else 0", "total", "variable"],
    ["a leads to b", "leads to", "keyword"],
  ],
};

for (const [language, cases] of Object.entries(CASES)) {
  const grammar = await registry.loadGrammar(`source.${language}`);

  test(`${language}: each piece has its scope`, () => {
    for (const [line, piece, scope] of cases) {
      const { tokens } = grammar.tokenizeLine(line, textmate.INITIAL);
      const found = tokens.find((token) => line.slice(token.startIndex, token.endIndex) === piece)?.scopes.at(-1);
      assert.ok(found?.startsWith(scope), `${piece} in ${line} is ${found}`);
    }
  });

  test(`${language}: nothing is left open at the end of the project's files`, () => {
    const paths = ["examples", "stdlib"].flatMap((folder) =>
      readdirSync(file(`../../../${folder}`), { recursive: true }).map((name) => `../../../${folder}/${name}`),
    );
    const sources = paths.filter((path) => path.endsWith(`.${language}`));
    assert.ok(sources.length > 0);
    for (const path of sources) {
      const lines = readFileSync(file(path), "utf8").split("\n");
      const stack = lines.reduce((before, line) => grammar.tokenizeLine(line, before).ruleStack, textmate.INITIAL);
      assert.equal(stack.depth, 1, path);
    }
  });
}
