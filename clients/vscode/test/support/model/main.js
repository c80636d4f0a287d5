const vscode = require("vscode");

exports.activate = () => {
  const model = {
    id: "unused",
    name: "Unused",
    family: "test",
    version: "1",
    maxInputTokens: 1000,
    maxOutputTokens: 1000,
    capabilities: { toolCalling: true },
    isDefault: true,
    isUserSelectable: true,
  };
  vscode.lm.registerLanguageModelChatProvider("copilot", {
    provideLanguageModelChatInformation: () => [model],
    provideLanguageModelChatResponse: () =>
      Promise.reject(new Error("The agent brings its own model.")),
    provideTokenCount: async () => 0,
  });
  vscode.chat.createChatParticipant("test.default", (_request, _context, out) =>
    out.markdown("Not LangStage."),
  );
  void vscode.lm
    .selectChatModels({ vendor: "copilot" })
    .then(() => vscode.window.setStatusBarMessage("The model is there"));
};
