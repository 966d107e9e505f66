"""What every experiment runs on: settings, the cached pipeline and the budget."""
