from tests.stages import BODY, faults, prim, scene_of, unit_cube


def test_what_usd_passes_over_in_silence_is_named_once(tmp_path):
    scene = scene_of(
        tmp_path,
        prim("mesh", "Lower"),
        prim("Box", "Crate"),
        prim("Xform", "Hull", 'uniform token purpose = "collision"', prim("Cube", "Inside")),
        unit_cube("Short", schemas=['"RigidBodyAPI"']),
    )
    assert faults(scene) == {
        ("/Lower", None),
        ("/Crate", None),
        ("/Hull", "purpose"),
        ("/Short", "apiSchemas"),
    }


def test_other_programs_types_and_schemas_are_no_fault(tmp_path):
    body = unit_cube("Body", "float mass = 2", schemas=[BODY, '"RigidBodyAPI"', '"PhysxRigidBodyAPI"'])
    assert scene_of(tmp_path, prim("OmniGraph", "Graph"), body).problems == ()
