// Runs the packaged extension against a stand-in for VS Code and for the client, and prints what it did.

const Module = require("node:module");
const path = require("node:path");

const [extension, given] = [process.argv[2], JSON.parse(process.argv[3])];
const did = [];
const commands = {};
const listeners = {};
const on = (name) => (listener) => (listeners[name] = listener);
const uriOf = (text) => ({ toString: () => encodeURI(decodeURI(text)) });
const documents = Object.entries(given.files).map(([name, text]) => ({
  uri: uriOf(`file:///${name}`),
  languageId: path.extname(name).slice(1),
  isDirty: true,
  getText: () => text,
  save: async () => did.push(["save", name]) > 0,
}));
const tell = async (message) => void did.push(["tell", message]);
const status = { show: () => did.push(["status", status.text]), hide() {} };

const vscode = {
  StatusBarAlignment: {},
  Uri: { parse: uriOf },
  commands: {
    registerCommand: (name, run) => (commands[name] = run),
    executeCommand: (name, ...args) => commands[name]?.(...args),
  },
  window: {
    activeTextEditor: { document: documents[0], selection: { active: { line: 7 } } },
    createStatusBarItem: () => status,
    onDidChangeActiveTextEditor: on("editor"),
    showErrorMessage: tell,
    showWarningMessage: tell,
  },
  workspace: {
    isTrusted: given.isTrusted,
    textDocuments: documents,
    workspaceFolders: [{ uri: { fsPath: given.folder } }],
    getConfiguration: () => ({ get: () => given.setting }),
    onDidOpenTextDocument: on("open"),
    onDidSaveTextDocument: on("save"),
    onDidGrantWorkspaceTrust: on("trust"),
    onDidChangeConfiguration: on("settings"),
  },
};

class LanguageClient {
  constructor(id, name, server, { middleware }) {
    did.push(["start", server.command, ...server.args]);
    const send = (...request) => did.push(request.flat());
    commands["fateline.play"] = (...args) => middleware.executeCommand("fateline.play", args, send);
  }
  onNotification(name, listener) {
    listeners[name] = listener;
  }
  async start() {
    const files = Object.keys(given.files).slice(0, 2).map((name) => `file:///${name}`);
    listeners["fateline/status"]({ uri: files[0], files, state: "passed", summary: "proven." });
  }
}

const load = Module._load;
const standIns = { vscode, "vscode-languageclient/node": { LanguageClient } };
Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);

(async () => {
  require(extension).activate({ subscriptions: [] });
  await new Promise(setImmediate);
  for (const step of given.steps) {
    if (step === "trust") vscode.workspace.isTrusted = true;
    await (commands[step] ?? listeners[step])();
  }
  console.log(JSON.stringify({ did, commands: Object.keys(commands) }));
})();
