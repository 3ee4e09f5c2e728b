"""The repair brief, drafted from the reference."""

from grading.scene.model import Scene


def draft_brief(reference: Scene) -> str:
    joints = "".join(f"- `{joint.path}` is a {joint.type} joint.\n" for joint in reference.joints)
    return f"Repair this asset.\n\n{joints}"
