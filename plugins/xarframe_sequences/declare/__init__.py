"""Rules of order between two items, in the templates of Declare."""
