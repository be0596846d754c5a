from contextlib import closing

from shotfind.engine.store import results
from shotfind.engine.store.catalogue import Catalogue


def test_registering_the_same_version_again_does_not_read_every_video(library):
    """On a GPU the loop does so for each batch, also for analyses that have done nothing yet."""

    def steps_to_register():
        steps = []
        catalogue._connection.set_progress_handler(lambda: steps.append(1), 1)
        results.register(catalogue, "new", {"version": 1}, "columns", required=True)
        return len(steps)

    with closing(Catalogue(library.folder)) as catalogue:
        steps_to_register()
        steps_to_register()
        with_videos = steps_to_register()
        catalogue.change("DELETE FROM results")
        assert steps_to_register() == with_videos
