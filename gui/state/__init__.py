"""What a window is showing, and the threads that work for it."""

# ruff: noqa: F401
# mypy: implicit-reexport
from engine.common.progress import Progress
from gui.state.focus import focus_on, focused_models
from gui.state.hiding import SECRETS, TRUTH, VALIDATION, VERDICT, Secret, hidden_secrets, shown_experiment
from gui.state.lesson_runner import LessonRunner
from gui.state.notices import Action, Actions
from gui.state.provenance import can_be_had_again, is_built_in, is_only_copy, is_same_data
from gui.state.save_state import SaveState
from gui.state.session import Session
from gui.state.signals import call_now_and_on, timer
from gui.state.snapshot import Snapshot
from gui.state.source_editor import editor_of, table_source
from gui.state.talk import Talk
from gui.state.task import OnFailure, Steps, Task, in_background, run_now
from gui.state.tracks import track_of
from gui.state.worker import Job, Worker
