// Runs `fateline lsp` once a story is open. The server does the rest.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findFateline } = require("./finding.js");

const LANGUAGES = ["ink", "yaml"];
const PLAY = "fateline.play";
const ICONS = { broken: "error", checking: "sync~spin", passed: "pass", faults: "warning", not_proven: "question" };

/** The promise of a running client, or of undefined if none could be started. */
let client;
let statusItem;
/** What the server last said of each game, by its main file. */
const games = new Map();

function activate(context) {
  const { commands, window, workspace } = vscode;
  statusItem = window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  context.subscriptions.push(
    statusItem,
    commands.registerCommand("fateline.playFromHere", playFromHere),
    commands.registerCommand("fateline.restart", restart),
    window.onDidChangeActiveTextEditor(showStatus),
    workspace.onDidOpenTextDocument(startFor),
    workspace.onDidSaveTextDocument(startFor),
    workspace.onDidGrantWorkspaceTrust(() => workspace.textDocuments.forEach(startFor)),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("fateline.path") && restart()),
  );
  workspace.textDocuments.forEach(startFor);
}

async function deactivate() {
  const stopping = client;
  client = undefined;
  games.clear();
  const running = await stopping;
  if (running?.isRunning()) await running.dispose();
}

async function restart() {
  await deactivate();
  showStatus();
  await start();
}

/** Most YAML is another tool's, and is no reason to start. */
function startFor(document) {
  const has = (keys) => new RegExp(`^ *["']?(${keys})["']? *:`, "m").test(document.getText());
  const isOurs = () => has("id|title") ? has("scenes") || (has("title") && has("kind")) : has("pack");
  if (!client && (document.languageId === "ink" || (document.languageId === "yaml" && isOurs()))) start();
}

function start() {
  if (vscode.workspace.isTrusted) client ??= started();
  return client;
}

async function started() {
  const setting = vscode.workspace.getConfiguration("fateline").get("path") ?? "";
  const command = findFateline(setting, (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath));
  if (!command) {
    return advise(setting ? `There is no program at ${setting}.` : "The fateline program was not found.");
  }
  const starting = new LanguageClient("fateline", "Fateline", { command, args: ["lsp"] }, {
    documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
    middleware: { executeCommand: saveBeforePlaying },
  });
  starting.onNotification("fateline/status", takeStatus);
  try {
    await starting.start();
    return starting;
  } catch {
    return advise(`"${command} lsp" did not start. It may be an older version: see the output "Fateline".`);
  }
}

function advise(cause) {
  const message = `${cause} Install Fateline and run "Fateline: Restart the Language Server", or set fateline.path.`;
  vscode.window.showErrorMessage(message, "Open Settings").then((answer) => {
    if (answer) vscode.commands.executeCommand("workbench.action.openSettings", "fateline.path");
  });
}

async function playFromHere() {
  const editor = vscode.window.activeTextEditor;
  if (!vscode.workspace.isTrusted) {
    vscode.window.showWarningMessage("Trust this workspace to play its stories.");
  } else if (editor) {
    if (client && !(await client)) client = undefined;
    if (await start()) {
      await vscode.commands.executeCommand(PLAY, editor.document.uri.toString(), editor.selection.active.line);
    }
  }
}

/** A game is played from its saved files. */
async function saveBeforePlaying(command, args, next) {
  if (command === PLAY) {
    const files = new Set([args[0], ...gamesOf(args[0]).flatMap((game) => game.files)].map(spelling));
    const unsaved = vscode.workspace.textDocuments.filter((each) => each.isDirty && files.has(each.uri.toString()));
    const saved = await Promise.all(unsaved.map((each) => each.save()));
    if (saved.includes(false)) return undefined;
  }
  return next(command, args);
}

function takeStatus(game) {
  if (game.state === "closed") games.delete(game.uri);
  else games.set(game.uri, { ...game, files: game.files.map(spelling) });
  showStatus();
}

function showStatus() {
  const uri = vscode.window.activeTextEditor?.document.uri.toString();
  const [game] = uri ? gamesOf(uri) : [];
  vscode.commands.executeCommand("setContext", "fateline.isInGame", Boolean(game));
  if (!game) return statusItem.hide();
  statusItem.text = `$(${ICONS[game.state]}) ${game.state.replace("_", " ")}`;
  statusItem.tooltip = game.summary;
  statusItem.command = { title: "Show the verdict", command: "fateline.verdict", arguments: [uri] };
  statusItem.show();
}

function gamesOf(uri) {
  return [...games.values()].filter((game) => game.files.includes(spelling(uri)));
}

/** The server and the editor escape different characters. */
function spelling(uri) {
  return vscode.Uri.parse(uri).toString();
}

module.exports = { activate, deactivate };
