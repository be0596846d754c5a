from pathlib import Path

from shotfind.engine import Centroid, Frame, Importance, Query, Step
from shotfind.tui.state.query.draft import Draft

RED = (Centroid(0.5, 0.5, (255, 0, 0)),)


def test_for_a_novice_only_the_last_changed_modality_counts():
    draft = Draft(Query(), novice=True).with_step(text="a boat").with_step(centroids=RED)
    assert draft.searched.importance == Importance(3, 0, 0, 0, 0, 0, 0)
    assert draft.with_step(text="a ship").searched.importance == Importance(0, 0, 3, 0, 3, 3, 0)
    assert draft.query.importance == Importance()


def test_when_a_novice_clears_the_sketch_the_rest_counts_again():
    draft = Draft(Query(), novice=True).with_step(text="a boat").with_step(centroids=RED)
    assert draft.with_step(centroids=()).searched.importance == Importance()


def test_a_frame_is_closer_or_further_or_neither():
    frame = Frame(Path("a.mp4"), 1.0)
    draft = Draft(Query()).with_feedback(frame, closer=True).with_feedback(frame, closer=False)
    assert draft.step == Step(further=(frame,))
    assert draft.with_feedback(frame, closer=False).step == Step()


def test_a_new_step_follows_the_one_being_edited_and_takes_the_edits():
    draft = Draft(Query().with_text("a > c")).add_step().with_step(text="b")
    assert (draft.query.text, draft.step_index) == ("a > b > c", 1)
    assert draft.remove_step().query.text == "a > c"
    assert draft.remove_step().remove_step().remove_step().query == Query()
