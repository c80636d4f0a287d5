"""Runs a LangGraph graph and turns its stream into frames."""
