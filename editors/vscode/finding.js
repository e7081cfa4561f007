// Where the fateline program is.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const IS_WINDOWS = process.platform === "win32";

/** An absolute path, or undefined. A setting that is given is the only place tried. */
function findFateline(setting, workspaceFolders) {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const own = workspaceFolders.map((folder) => path.join(folder, ".venv", IS_WINDOWS ? "Scripts" : "bin"));
  // An editor that is started from the desktop often lacks the folder that pipx and uv install in.
  const shared = [...onPath, path.join(os.homedir(), ".local", "bin")];
  const name = setting.trim().replace(/^~(?=[/\\])/, os.homedir).replace("${workspaceFolder}", ".") || "fateline";
  const folders = /[/\\]/.test(name) ? [...workspaceFolders, os.homedir()] : [...own, ...shared];
  const files = folders.map((folder) => path.resolve(folder, name));
  return files.flatMap((file) => (IS_WINDOWS ? [`${file}.exe`, file] : [file])).find(isProgram);
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

module.exports = { findFateline };
