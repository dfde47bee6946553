"""How do the settings trade against each other, and which are best?"""
