"""Why does a gap exist?"""
