"""The kinds of entry in a contract. Each counts its exceptions in a first pass, and explains them in a second."""
