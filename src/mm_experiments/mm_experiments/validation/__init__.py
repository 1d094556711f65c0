"""Compares the simulation with a recording."""
