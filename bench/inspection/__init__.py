"""The benchmark of drivel inspect."""
