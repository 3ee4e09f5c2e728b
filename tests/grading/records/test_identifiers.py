import hashlib
import json

import jsonschema
import pytest
from pydantic import ValidationError

from grading.records.base import Artifact, Manifest
from grading.records.configs import ModelConfig
from grading.records.digests import canonical_hash
from grading.records.kinds import RECORDS
from grading.records.package import Package
from grading.records.reports import Report


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_a_canonical_hash_ignores_key_order_and_the_spelling_of_numbers():
    assert canonical_hash({"b": 1.0, "a": "é"}) == sha256('{"a":"é","b":1}'.encode())


def test_the_package_digest_covers_the_root_and_every_file(tmp_path):
    (tmp_path / "b.usda").write_bytes(b"b")
    (tmp_path / "a").mkdir()
    (tmp_path / "a/t.png").write_bytes(b"t")
    package = Package.in_folder(tmp_path, "b.usda")
    assert package.digest == sha256(f"b.usda\na/t.png\0{sha256(b't')}\nb.usda\0{sha256(b'b')}\n".encode())
    assert Manifest.of(package).usd_digest == sha256(b"b")


@pytest.mark.parametrize("path", ["../x", "/etc/passwd", "a/../../x", "a\\b", "", "a//b", "a\0"])
def test_a_link_is_a_confined_relative_path(path):
    with pytest.raises(ValidationError, match="stays inside"):
        Artifact.of(path, b"")


def test_each_input_and_requirement_moves_the_revision_and_the_listing_does_not(ungraded_bench):
    task, verifier = ungraded_bench.task, ungraded_bench.dataset.verifier(ungraded_bench.task)
    other = Artifact.of("other", b"other")
    tasks = [{"case_id": "C02"}, {"brief": other}, {"picture": other}, {"package": verifier.reference}]
    fewer = verifier.requirements.model_copy(update={"defects": ()})
    verifiers = [{"version": 99}, {"reference": task.package}, {"requirements": fewer}]
    revisions = {task.model_copy(update=change).identified(verifier).task_revision for change in tasks}
    revisions |= {task.identified(verifier.model_copy(update=change)).task_revision for change in verifiers}
    assert len(revisions - {task.task_revision}) == 7
    retitled = task.model_copy(update={"listing": task.listing.model_copy(update={"title": "Other"})})
    assert retitled.identified(verifier).task_revision == task.task_revision


def test_each_setting_moves_the_configuration_id():
    changes = [{name: {"x": 1}} for name in ("reasoning", "generation", "prompt", "harness")]
    changes += [{}, {"provider": "p"}, {"tools": ["read"]}, {"observation": {"network": "open"}}]
    assert len({ModelConfig(model="m", **change).model_config_id for change in changes}) == 8


@pytest.mark.parametrize(("status", "score"), [("not_run", 0), ("error", 0), ("scored", None)])
def test_only_a_scored_report_has_a_number(status, score):
    binding = {"task_revision": "0" * 64, "candidate_digest": "0" * 64}
    with pytest.raises(ValidationError, match="score"):
        Report(method="visual", grader="g", status=status, score=score, reason="why", **binding)


def test_real_records_satisfy_the_published_schemas(graded_bench, simrepair, tmp_path):
    simrepair("schemas", "-o", tmp_path)
    patterns = {
        **{
            name: f"**/{name}.json"
            for name in ("dataset", "task", "verifier", "qualification", "campaign", "episode")
        },
        "objective-report": "**/objective-*.json",
        "visual-report": "**/visual-*.json",
        "physical-report": "**/physical-*.json",
        "analysis": "**/analysis-3.json",
        "config": "configs/*.json",
        "fixture": "fixtures/*/*/fixture.json",
    }
    for name, pattern in patterns.items():
        record = next(graded_bench.dataset.root.glob(pattern))
        jsonschema.validate(
            json.loads(record.read_text()), json.loads((tmp_path / f"{name}.schema.json").read_text())
        )


def test_every_field_of_every_record_is_documented():
    schemas = [record.model_json_schema() for record in RECORDS.values()]
    shapes = [shape for schema in schemas for shape in (schema, *schema.get("$defs", {}).values())]
    fields = [(shape["title"], *field) for shape in shapes for field in shape.get("properties", {}).items()]
    assert {
        (title, name) for title, name, field in fields if field.keys().isdisjoint({"description", "$ref"})
    } == set()
