"""Small widgets and helpers that the panels and the dialogs share."""
