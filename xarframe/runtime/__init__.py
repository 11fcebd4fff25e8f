"""How work is run: on threads, within limits, and compiled where that pays."""
