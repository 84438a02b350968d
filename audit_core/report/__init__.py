"""Draws a result as charts, HTML, terminal text, JSON and a workbook."""
