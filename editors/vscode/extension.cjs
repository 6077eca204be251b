// Starts `pat lsp` for scripts, schemas and features.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  const command = vscode.workspace.getConfiguration("patlang").get("path", "pat");
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{patlang,zschema}");
  context.subscriptions.push(fileEvents);
  const documentSelector = [
    ...["file", "untitled"].flatMap((scheme) => ["patlang", "zschema"].map((language) => ({ scheme, language }))),
    // By name, since another extension may own the language.
    { scheme: "file", pattern: "**/*.feature" },
  ];
  client = new LanguageClient("patlang", "PatLang", { command, args: ["lsp"] }, {
    documentSelector,
    synchronize: { fileEvents },
  });
  await client.start();
}

/** @returns {Promise<void>} */
async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
