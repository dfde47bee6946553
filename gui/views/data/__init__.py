"""The Data tab: what is in my table, and which features matter to the models?"""
