"""A LangGraph project that knows nothing of langstage-lsp."""
