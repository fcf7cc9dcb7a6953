"""Turns the chapters, reference pages and notebooks into the sources of a Sphinx site."""
