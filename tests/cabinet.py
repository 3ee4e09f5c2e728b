"""A cabinet small enough to check on paper: a case fixed to the world, a door and a drawer. Z is up."""

from string import Template

HEALTHY = {
    "axis": "Z",
    "lower": -110,
    "upper": 0,
    "door_mass": 2,
    "door_anchor": (-0.2, 0, 0),
    "door_collides": "true",
    "door_colour": (0.7, 0.25, 0.1),
    "travel": 0.3,
}


def _part(name, mass, centre, size, colour, collides="true"):
    return f"""
    def Xform "{name}" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
    {{
        float physics:mass = {mass}
        double3 xformOp:translate = {centre}
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Cube "Shape" (prepend apiSchemas = ["PhysicsCollisionAPI"])
        {{
            double size = 1
            bool physics:collisionEnabled = {collides}
            color3f[] primvars:displayColor = [{colour}]
            float3 xformOp:scale = {size}
            uniform token[] xformOpOrder = ["xformOp:scale"]
        }}
    }}"""


_LAYER = Template(f"""#usda 1.0
(
    defaultPrim = "Cabinet"
    metersPerUnit = 1
    upAxis = "Z"
)

def Xform "Cabinet" (prepend apiSchemas = ["PhysicsArticulationRootAPI"])
{{{_part("Case", 10, (0, 0, 0.3), (0.4, 0.4, 0.6), (0.6, 0.6, 0.55))}
{_part("Door", "$door_mass", (0, -0.215, 0.2), (0.4, 0.02, 0.38), "$door_colour", "$door_collides")}
{_part("Drawer", 1, (0, -0.08, 0.5), (0.36, 0.3, 0.14), (0.1, 0.3, 0.6))}
    def PhysicsFixedJoint "Mount"
    {{
        rel physics:body1 = </Cabinet/Case>
        point3f physics:localPos0 = (0, 0, 0.3)
    }}
    def PhysicsRevoluteJoint "Hinge"
    {{
        rel physics:body0 = </Cabinet/Case>
        rel physics:body1 = </Cabinet/Door>
        point3f physics:localPos0 = (-0.2, -0.215, -0.1)
        point3f physics:localPos1 = $door_anchor
        uniform token physics:axis = "$axis"
        float physics:lowerLimit = $lower
        float physics:upperLimit = $upper
    }}
    def PhysicsPrismaticJoint "Slide"
    {{
        rel physics:body0 = </Cabinet/Case>
        rel physics:body1 = </Cabinet/Drawer>
        point3f physics:localPos0 = (0, -0.08, 0.2)
        uniform token physics:axis = "Y"
        float physics:lowerLimit = -$travel
        float physics:upperLimit = 0
    }}
}}
""")


def cabinet_usda(**changes):
    assert changes.keys() <= HEALTHY.keys()
    return _LAYER.substitute(HEALTHY | changes)


def write_cabinet(folder, **changes):
    """A package folder whose root layer is `cabinet.usda`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cabinet.usda").write_text(cabinet_usda(**changes))
    return folder
