"""Settings: flags > client settings > environment > langstage.toml > langgraph.json."""
