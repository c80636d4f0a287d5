"""Queues, pauses, transcripts, watchers and the worker's supervisor. No LSP, no LangGraph."""
