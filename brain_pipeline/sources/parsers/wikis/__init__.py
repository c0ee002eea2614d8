"""Exports of wikis and outliners."""
