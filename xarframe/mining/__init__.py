"""The fifth stage's shared parts: what several miners need is written once, here."""
