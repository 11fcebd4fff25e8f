"""The third stage: from XML to columns. No other stage touches XML."""
