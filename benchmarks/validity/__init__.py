"""Simulations with a known truth: do the intervals cover it, and do the verdicts hold?"""
