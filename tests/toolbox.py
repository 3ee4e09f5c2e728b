"""A toolbox with a little of everything: centimetres, a payload, an instance, a texture and a drive."""

from PIL import Image

_ROOT = """#usda 1.0
(
    defaultPrim = "Toolbox"
    doc = "The lid opens by 100 degrees."
    metersPerUnit = 0.01
    upAxis = "Z"
)

def Xform "Toolbox" (
    prepend apiSchemas = ["PhysicsArticulationRootAPI"]
    prepend payload = @./parts/content.usda@
)
{
    float3[] extentsHint = [(-20, -10, 0), (20, 10, 22)]
}
"""

_BLOCK = """
        point3f[] points = [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1),
                            (-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1), (0.2, 0.1, 1.5)]
        int[] faceVertexCounts = [4, 4, 4, 4, 4, 3, 3, 3, 3]
        int[] faceVertexIndices = [0, 3, 2, 1,  0, 1, 5, 4,  1, 2, 6, 5,  2, 3, 7, 6,  3, 0, 4, 7,
                                   4, 5, 8,  5, 6, 8,  6, 7, 8,  7, 4, 8]
        texCoord2f[] primvars:st = [(0, 0), (0.5, 0), (0.5, 0.5), (0, 0.5), (0.5, 0.5), (1, 0.5), (1, 1),
                                    (0.5, 1), (0.8, 0.8)] (interpolation = "vertex")
        uniform token subdivisionScheme = "none"
"""


def _box(name, centre, size):
    return f"""
        def Cube "{name}" (prepend apiSchemas = ["PhysicsCollisionAPI", "MaterialBindingAPI"])
        {{
            rel material:binding = </Toolbox/Paint>
            rel material:binding:physics = </Toolbox/Rubber>
            double size = 1
            float3[] extent = [(-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)]
            double3 xformOp:translate = {centre}
            float3 xformOp:scale = {size}
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        }}"""


_CONTENT = f"""#usda 1.0
(
    defaultPrim = "Toolbox"
)

def Xform "Toolbox"
{{
    def Xform "Case" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
    {{
        float physics:mass = 6
        {_box("Floor", (0, 0, 1), (40, 20, 2))}
        {_box("Back", (0, 9, 10), (40, 2, 16))}
    }}
    def Xform "Lid" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
    {{
        float physics:mass = 1.37
        float3 physics:diagonalInertia = (46, 183, 228)
        custom string note = "weighs 1.37 kg"
        double3 xformOp:translate = (0, 0, 19)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Xform "Shell" (
            instanceable = true
            prepend apiSchemas = ["MaterialBindingAPI"]
            prepend references = @./shell.usda@
        )
        {{
            rel material:binding = </Toolbox/Wood>
        }}
    }}
    def Xform "Tray" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
    {{
        float physics:mass = 0.8
        double3 xformOp:translate = (0, -1, 6)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        {_box("Board", (0, 0, 0), (36, 16, 3))}
        def Xform "Latch" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
        {{
            float physics:mass = 0.05
            double3 xformOp:translate = (0, -9, 0)
            float xformOp:rotateY = 30
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
            {_box("Bar", (2, 0, 0), (8, 1, 2))}
        }}
    }}
    def PhysicsFixedJoint "Mount"
    {{
        rel physics:body1 = </Toolbox/Case>
    }}
    def PhysicsRevoluteJoint "Hinge" (prepend apiSchemas = ["PhysicsDriveAPI:angular"])
    {{
        rel physics:body0 = </Toolbox/Case>
        rel physics:body1 = </Toolbox/Lid>
        point3f physics:localPos0 = (0, 10, 19)
        point3f physics:localPos1 = (0, 10, 0)
        uniform token physics:axis = "X"
        float physics:lowerLimit = -103.7
        float physics:upperLimit = 0
        float drive:angular:physics:stiffness = 500
        float drive:angular:physics:damping = 50
        float drive:angular:physics:targetPosition = -20
        double mjc:ctrlRange:min = -103.7
    }}
    def PhysicsPrismaticJoint "Slide"
    {{
        rel physics:body0 = </Toolbox/Case>
        rel physics:body1 = </Toolbox/Tray>
        point3f physics:localPos0 = (0, -1, 6)
        uniform token physics:axis = "Y"
        float physics:lowerLimit = -12
        float physics:upperLimit = 0
    }}
    def PhysicsRevoluteJoint "Catch" (prepend apiSchemas = ["NewtonMimicAPI"])
    {{
        rel physics:body0 = </Toolbox/Tray>
        rel physics:body1 = </Toolbox/Tray/Latch>
        point3f physics:localPos0 = (0, -9, 0)
        quatf physics:localRot0 = (0.9659258, 0, 0.258819, 0)
        uniform token physics:axis = "Y"
        float newton:mimicCoef1 = 0.1
        rel newton:mimicJoint = </Toolbox/Slide>
    }}
    def Material "Rubber" (prepend apiSchemas = ["PhysicsMaterialAPI"])
    {{
        float physics:staticFriction = 0.9
        float physics:dynamicFriction = 0.8
    }}
    def Material "Paint"
    {{
        token outputs:surface.connect = </Toolbox/Paint/Surface.outputs:surface>
        def Shader "Surface"
        {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = (0.61, 0.12, 0.07)
            token outputs:surface
        }}
    }}
    def Material "Wood"
    {{
        token outputs:surface.connect = </Toolbox/Wood/Surface.outputs:surface>
        def Shader "Surface"
        {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </Toolbox/Wood/Grain.outputs:rgb>
            token outputs:surface
        }}
        def Shader "Grain"
        {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @../textures/grain.png@
            float2 inputs:st.connect = </Toolbox/Wood/Coordinates.outputs:result>
            float3 outputs:rgb
        }}
        def Shader "Coordinates"
        {{
            uniform token info:id = "UsdPrimvarReader_float2"
            string inputs:varname = "st"
            float2 outputs:result
        }}
    }}
}}
"""

_SHELL = f"""#usda 1.0
(
    defaultPrim = "Shell"
)

def Xform "Shell"
{{
    def Mesh "Block" (prepend apiSchemas = ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"])
    {{{_BLOCK}
        uniform token physics:approximation = "convexHull"
        float3 xformOp:scale = (20, 10, 1)
        uniform token[] xformOpOrder = ["xformOp:scale"]
    }}
}}
"""

_LICENCE = (
    "MIT License\n\nCopyright (c) 2021 A Toolmaker\n\nPermission is hereby granted, free of charge, ...\n"
)


def write_toolbox(folder, *replacements):
    """A package folder whose root layer is `toolbox.usda`. Each replacement is a pair of texts."""
    files = {
        "toolbox.usda": _ROOT,
        "parts/content.usda": _CONTENT,
        "parts/shell.usda": _SHELL,
        "LICENSE": _LICENCE,
    }
    for old, new in replacements:
        assert any(old in text for text in files.values()), old
        files = {path: text.replace(old, new) for path, text in files.items()}
    for name in ("parts", "textures"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        (folder / path).write_text(text)
    Image.linear_gradient("L").resize((16, 16)).convert("RGB").save(folder / "textures/grain.png")
    return folder
