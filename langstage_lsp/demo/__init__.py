"""Agents that need no key: real graphs around a model that follows a script."""
