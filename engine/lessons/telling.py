# TEMPORARY
from engine.lessons.narration import Narration, narrate

Telling, tell = Narration, narrate
