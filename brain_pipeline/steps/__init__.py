"""What each asset does, as plain functions of a `Build`.

Each step first makes sure of what it needs and does nothing twice, so any of them can be run at any time.
"""
