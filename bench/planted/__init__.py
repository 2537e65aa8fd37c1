"""The planted-fault benchmark of docs/shortcuts.md."""
