"""The Rounds tab: what happened in this one round, or this one tree?"""
