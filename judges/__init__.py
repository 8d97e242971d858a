"""Judges: does this passage alone say what the claim says?"""
