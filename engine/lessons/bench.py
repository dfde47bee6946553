# TEMPORARY
from engine.lessons.fits import StepFits

Bench = StepFits
