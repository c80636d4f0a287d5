"""Every `langstage/` method, with the types of its params and its result."""

from langstage_lsp.protocol import agents
from langstage_lsp.protocol import params as p

REQUESTS: dict[str, tuple[type, type | None]] = {
    "langstage/message": (p.MessageParams, p.TurnResult),
    "langstage/decide": (p.DecideParams, p.TurnResult),
    "langstage/steer": (p.SteerParams, None),
    "langstage/watch": (p.StreamParams, p.WatchResult),
    "langstage/conversations": (p.Empty, p.ConversationsResult),
    "langstage/renameConversation": (p.RenameParams, None),
    "langstage/deleteConversation": (p.ConversationParams, None),
    "langstage/rewind": (p.RewindParams, None),
    "langstage/restartAgent": (p.Empty, None),
    "langstage/files": (p.FilesParams, p.FilesResult),
    "langstage/proposal": (p.ProposalParams, p.Proposal),
    "langstage/rules": (p.Empty, p.RulesResult),
    "langstage/revokeRule": (p.RevokeRuleParams, None),
    "langstage/workflows": (p.Empty, p.WorkflowsResult),
    "langstage/command": (p.CommandParams, p.Command),
    "langstage/connect": (p.Empty, None),
    "langstage/disconnect": (p.Empty, None),
    "langstage/agents": (p.Empty, p.AgentsResult),
    "langstage/graph": (p.Empty, agents.Graph),
    "langstage/state": (p.ConversationParams, agents.AgentState),
}

NOTIFICATIONS: dict[str, type] = {"langstage/cancel": p.ConversationParams}

SERVER_NOTIFICATIONS: dict[str, type] = {
    "langstage/status": agents.Status,
    "langstage/conversationsChanged": p.Empty,
    "langstage/link": p.Link,
}

SERVER_REQUESTS: dict[str, tuple[type, type]] = {
    "langstage/editorState": (p.Empty, p.EditorState),
    "langstage/editorDiagnostics": (p.DiagnosticsParams, p.DiagnosticsResult),
    "langstage/editorLocations": (p.LocationsParams, p.LocationsResult),
}
