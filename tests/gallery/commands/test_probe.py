import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.cabinet import write_cabinet
from tests.shared import SHARED, corpus, needs_shared

CASES = {
    path.parent.name: expected["probe"]
    for path in sorted(SHARED.glob("cases/*/expected.json"))
    if "probe" in (expected := json.loads(path.read_text()))
}


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@needs_shared
@pytest.mark.parametrize("case", CASES)
def test_the_reported_cases_measure_as_expected(simrepair, case):
    measured = strict_json(simrepair("probe", SHARED / "cases" / case, "--json"))
    for section, parts in CASES[case].items():
        assert measured[section].keys() == parts.keys()
        for path, values in parts.items():
            for key, value in values.items():
                assert measured[section][path][key] == pytest.approx(value, abs=1e-5), (path, key)


@needs_shared
@pytest.mark.parametrize("name", corpus("physics"))
def test_real_assets_have_the_true_counts(simrepair, name):
    truth = json.loads((SHARED / "corpus/truth.json").read_text())[name]
    measured = strict_json(simrepair("probe", corpus()[name][0], "--json"))
    assert (len(measured["bodies"]), len(measured["colliders"])) == (truth["bodies"], truth["colliders"])
    joints = Counter(joint["type"].capitalize() for joint in measured["joints"].values())
    assert joints == truth["joints"]


def test_the_text_shows_gaps_limits_colliders_and_problems(simrepair, tmp_path):
    text = simrepair("probe", write_cabinet(tmp_path, door_anchor=(-0.1, 0, 0), door_mass=-2))
    assert "anchors (-0.2, -0.215, 0.2) and (-0.1, -0.215, 0.2), gap 0.1000 m" in text
    assert "turns about (0, 0, 1), -110 to 0 deg" in text
    assert "slides along (0, 1, 0), -0.3 to 0 m" in text
    assert "/Cabinet/Case/Shape  box\n    (-0.2, -0.2, 0) to (0.2, 0.2, 0.6)" in text
    assert "[body] /Cabinet/Door.physics:mass: The value is negative (-2)." in text


def test_nan_and_infinity_are_null_in_json_and_readable_in_text(simrepair, tmp_path):
    write_cabinet(tmp_path, door_anchor="(nan, 0, 0)", door_mass="nan", lower="-inf")
    measured = strict_json(simrepair("probe", tmp_path, "--json"))
    hinge = measured["joints"]["/Cabinet/Hinge"]
    assert (hinge["anchor_gap_m"], hinge["limits_rad"]) == (None, [None, 0])
    assert measured["bodies"]["/Cabinet/Door"]["mass_kg"] is None
    assert "gap nan m" in simrepair("probe", tmp_path)


def test_an_unreadable_package_fails_with_the_cause(simrepair, tmp_path):
    (tmp_path / "a.usda").write_text("")
    assert (
        simrepair("probe", tmp_path, fails=True) == "simrepair: USD cannot read a.usda: the file is empty.\n"
    )


def test_probe_is_quiet_and_loads_neither_django_nor_pydantic_nor_usd(tmp_path):
    script = "import sys; from simrepair_site.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "probe", write_cabinet(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "/Cabinet/Hinge" in done.stdout
    assert {"django", "pydantic", "pxr"}.isdisjoint(done.stdout.split())
    assert done.stderr == ""
