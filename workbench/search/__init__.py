"""The search that every selector shares: add until sufficient, then prune."""
