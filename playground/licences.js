// Prints the licences of the packages that are bundled into the page, which ask to go wherever their code goes.

import { readFileSync, readdirSync } from "node:fs";

const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
for (const folder of Object.keys(packages).filter((folder) => folder && !packages[folder].dev)) {
  for (const name of readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name))) {
    console.log(`== ${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`);
  }
}
