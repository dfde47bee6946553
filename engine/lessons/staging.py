# TEMPORARY
from engine.display import options
from engine.lessons.measures import readable_options as readable_options

OPTIONS = {name: option.check for name, option in options.OPTIONS.items() if option.in_lessons}
