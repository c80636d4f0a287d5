"""A language server that hosts your own LangGraph agent."""

__version__ = "0.1.0"
