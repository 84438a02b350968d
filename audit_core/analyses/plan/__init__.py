"""Whom to collect, and what a fix would buy."""
