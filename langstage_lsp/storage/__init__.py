"""What is kept on disk, in the user's private state directory. Knows no LSP and no LangGraph."""
