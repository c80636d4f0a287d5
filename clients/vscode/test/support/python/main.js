const { readFileSync } = require("node:fs");
const vscode = require("vscode");

exports.activate = () => {
  const changed = new vscode.EventEmitter();
  vscode.commands.registerCommand("test.select", () => changed.fire({}));
  return {
    environments: {
      getActiveEnvironmentPath: (folder) => ({
        path: readFileSync(`${folder.fsPath}/selected.txt`, "utf8"),
      }),
      resolveEnvironment: async ({ path }) => ({ executable: { uri: vscode.Uri.file(path) } }),
      onDidChangeActiveEnvironmentPath: changed.event,
    },
  };
};
