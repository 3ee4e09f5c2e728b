import pytest

from grading.authoring.brief import draft_brief, tidied_brief
from grading.authoring.wording import code
from grading.records.errors import BadInputError
from grading.records.objective import Tolerances


@pytest.fixture(scope="module")
def brief(toolbox_scene):
    return draft_brief(toolbox_scene, Tolerances(mass_share=0.03))


@pytest.mark.parametrize(
    "statement",
    [
        "Z is up, one unit of length is 0.01 m",
        "`/Toolbox/Hinge` is a hinge (revolute joint) that holds `Lid` to `Case` at (0, 0.1, 0.19).",
        "It turns about +X from -103.7° to 0°, and stands at 0°.",
        "It slides along +Y from -0.12 m to 0 m",
        "A force drive of stiffness 2.865 N·m/rad and damping 0.2865 N·m·s/rad aims for -20°",
        "0 + 10 × that of `Slide`",
        "`/Toolbox/Lid` is a dynamic rigid body of 1.37 kg. Its origin is at (0, 0, 0.19).",
        "(0.0046, 0.0183, 0.0228) kg·m²",
        "| `Tray` | `Board` | (0, -0.01, 0.06) | 0.36 × 0.16 × 0.03 | in `Paint` |",
        "| as a box, grip (0.9, 0.8, 0) |",
        "`Paint` has colour (0.61, 0.12, 0.07)",
        "Its colour texture is `grain.png`.",
        "| Mass | 3% |",
    ],
)
def test_the_brief_states_the_reference_in_metres_along_the_stage_axes(brief, statement):
    assert statement in brief


def test_a_brief_with_a_control_character_is_refused_with_its_line():
    with pytest.raises(BadInputError, match="Line 2 of the brief holds a control character"):
        tidied_brief("Mend\tit.\r\nP\0lease.")


def test_a_name_from_the_asset_cannot_break_out_of_its_cell():
    assert code("a`|\n<b>é") == "`a???<b>é`"
