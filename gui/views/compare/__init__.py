"""The Compare tab: how do the three ensembles do here, round by round?"""
