"""Small stages written inline, and read as a user's would be."""

from grading.usd.scenes import read_path

BODY = '"PhysicsRigidBodyAPI"'
MASS = '"PhysicsMassAPI"'
COLLISION = '"PhysicsCollisionAPI"'


def layer(*prims, metadata="metersPerUnit = 1"):
    return "\n".join(["#usda 1.0", "(", metadata, ")", *prims, ""])


def prim(kind, name, *contents, schemas=(), metadata=""):
    applied = f"prepend apiSchemas = [{', '.join(schemas)}]" if schemas else ""
    return "\n".join([f'def {kind} "{name}" (', applied, metadata, ")", "{", *contents, "}"])


def moved(translate=(0, 0, 0), scale=(1, 1, 1), turn=(0, 0, 0)):
    return f"""double3 xformOp:translate = {translate}
        float3 xformOp:rotateXYZ = {turn}
        float3 xformOp:scale = {scale}
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]"""


def unit_cube(name, *contents, schemas=()):
    return prim("Cube", name, "double size = 1", *contents, schemas=[COLLISION, *schemas])


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def scene_of(folder, *prims, **options):
    return read_path(write_files(folder, {"root.usda": layer(*prims, **options)}))


def faults(scene):
    return {(problem.path, problem.attribute) for problem in scene.problems}


def named(parts):
    return {part.path.rpartition("/")[2]: part for part in parts}


def truncate_while_open(folder, root):
    """A sandbox job."""
    from grading.usd.confined.stage import open_stage

    opened = open_stage(folder, root)
    (folder / root).write_bytes(b"")
    return opened.stage.ExportToString()
