"""The chat as a markdown document, for editors that know only standard LSP."""
