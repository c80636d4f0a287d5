"""Agents that speak AG-UI, over HTTP or hosted in this process."""
