"""What is in unknown documents, and a draft of a spec for them."""
