"""Agents that run on a LangGraph Server, and the HTTP that reaches any remote agent."""
