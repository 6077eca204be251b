// Prints the page's menu as JSON. An entry is a command that is run in examples/, and has the files that it names.

import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";

import { split } from "shlex";

/** @type {Record<string, [title: string, command: string, about: string][]>} */
const GROUPS = {
  "Features": [
    ["Buying a snack", "check vending.zschema features/purchase.feature",
      "A scenario is checked in every state that the machine can reach. Delete a require of Buy, and run it again."],
    ["A machine on trust", "check vending_on_trust.zschema features/purchase.feature",
      "This machine keeps its invariants but sells without payment, which only the feature can show."],
    ["Sales that fail", "check vending.zschema features/refusals.feature",
      "Scenarios that expect a refusal, and the require that each one stands for."],
    ["What a sale changes", "check vending.zschema features/outcomes.feature",
      "Then steps are checked against the state that the operation leaves."],
    ["A visit to the machine", "check vending.zschema features/sequences.feature",
      "Scenarios of several steps."],
  ],
  "Exploration": [
    ["Library loans", "check library_loans.zschema",
      "Every reachable state is held to the invariants. Delete the last ensure to see a shortest counterexample."],
    ["Water jugs", "check water_jugs.zschema --set small=3 --set big=5",
      "The invariant says that 4 litres cannot be measured, so its counterexample solves the puzzle."],
    ["An HTML report", "check water_jugs.zschema --set small=3 --set big=5 --report report.html",
      "The same counterexample as a page, on which to step through the trace and the graph of states."],
    ["Syringe driver", "check syringe_driver.zschema",
      "A pump that must never pass its dose limit, even when the plunger stalls."],
    ["Peterson's lock", "check properties/peterson.zschema",
      "Safe in any run, and lets each process in if both keep going."],
    ["A model program", "explore models/accounts.patlang",
      "State and rules written as ordinary PatLang."],
  ],
  "Witness checks": [
    ["Seven loans", "library_loans_witnesses.patlang",
      "Each scenario says what is true before and after, and the schema judges whether that could happen."],
  ],
  "Generation": [
    ["Scenarios from a schema", "generate vending.zschema Buy",
      "Writes a feature with one success, and a refusal for each require."],
  ],
  "Refinement": [
    ["A tally that Loans cannot see", "refine refine/loans_tallied.zschema refine/loans.zschema",
      "The concrete schema keeps more state, and still does all that the abstract one promises."],
    ["A limit too far", "refine refine/loans_limited.zschema refine/loans.zschema",
      "Not a refinement: it refuses a call that the abstract schema allows."],
    ["A feature that is lost", "refine refine/vending_trusting.zschema vending.zschema refine/purchase.feature",
      "A true refinement, under which a feature no longer holds."],
  ],
  "Inference": [
    ["A schema from a feature", "infer infer/parking.feature",
      "Writes the skeleton of a schema from the wording of scenarios."],
    ["A missing require", "infer infer/tank.feature --schema infer/tank.zschema",
      "Proposes the require that the scenarios expect and the schema lacks."],
  ],
  "Induction": [
    ["Ancestors", "induce ancestor",
      "Learns the smallest rules that fit the examples, recursion included."],
    ["A rule against a policy", "grandparent_policy.patlang",
      "A rule is learnt from examples, and then a policy that they know nothing of finds fault with it."],
  ],
  "Planning": [
    ["Moving a rare book", "interlibrary_transfer.patlang",
      "A planner moves a book between two branches, and a schema judges the state that the plan leaves."],
    ["The woodcutter", "woodcutter.patlang",
      "He plans, takes one step and plans again, so he copes when the world changes."],
  ],
  "The language": [
    ["A tour of PatLang", "tour.patlang", "Numbers, functions, collections, patterns and more, in one script."],
    ["Rules over a graph", "build_order.patlang", "What to rebuild, why, and what changes when a dependency goes."],
    ["A Datalog query", "query access.dl 'can_open(cy, F)' --why", "Who may open which folder, with proofs."],
  ],
};

/**
 * The files that a word of a command stands for.
 * @param {string} path
 * @returns {string[]}
 */
function filesAt(path) {
  if (!existsSync(path)) return [];
  return statSync(path).isDirectory() ? readdirSync(path).sort().map((name) => `${path}/${name}`) : [path];
}

process.chdir(`${import.meta.dirname}/../examples`);
const entries = Object.entries(GROUPS).flatMap(([group, entries]) =>
  entries.map(([title, command, about]) => {
    const [first, ...rest] = split(command);
    // A command's name is no path, though a folder may share it.
    const paths = (first.includes(".") ? [first, ...rest] : rest).flatMap(filesAt);
    if (paths.length === 0) throw new Error(`\`pat ${command}\` names nothing in examples/`);
    const files = Object.fromEntries(paths.map((path) => [path, readFileSync(path, "utf8")]));
    return { id: title.toLowerCase().replaceAll(/\W+/g, "-"), group, title, about, command, files };
  }),
);
console.log(JSON.stringify(entries));
