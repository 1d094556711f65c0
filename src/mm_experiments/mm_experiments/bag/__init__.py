"""Bags on the topics that simulated and physical robots share."""
