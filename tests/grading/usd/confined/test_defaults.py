import pytest

from tests.stages import faults, prim, scene_of

BODY = ['"PhysicsRigidBodyAPI"', '"PhysicsCollisionAPI"']


@pytest.mark.parametrize(
    ("schemas", "default", "expected"),
    [(BODY, 2, {("/Box", "size")}), (BODY, 1, set()), ((), 2, set())],
    ids=["a body whose default differs", "a body whose default agrees", "an animation without physics"],
)
def test_time_samples_may_not_show_a_simulated_shape_as_what_it_is_not(tmp_path, schemas, default, expected):
    box = prim("Cube", "Box", f"double size = {default}", "double size.timeSamples = {1: 1}", schemas=schemas)
    assert faults(scene_of(tmp_path, box)) == expected
