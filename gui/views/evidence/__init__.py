"""The Evidence tab: which candidate do I choose, and how sure can I be?"""
