from dataclasses import fields

import pytest

from shotfind.engine import ShotfindError, SignatureParameters


def test_every_parameter_of_the_thesis_is_there():
    symbols = [setting.metadata["symbol"] for setting in fields(SignatureParameters)]
    assert symbols == ["P", "Sp", "Sc", "G", "N", "M1", "M2", "D", "F"]


@pytest.mark.parametrize("setting", fields(SignatureParameters), ids=lambda setting: setting.name)
def test_a_tuner_can_step_from_the_least_value_to_the_default(setting):
    steps = (setting.default - setting.metadata["min"]) / setting.metadata["step"]
    assert steps == pytest.approx(round(steps))


@pytest.mark.parametrize(
    ("name", "value"),
    [("pixels", 0), ("iterations", 2.5), ("grid_span", True), ("delete_size", "2"), ("color_scale", float("nan"))],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(ShotfindError, match=f"{name} is .*: use a .*number from"):
        SignatureParameters(**{name: value})
