"""Renders frames in Cycles: `blender_render.py PLAN.json`. Writes them, and `costs.json`, beside the plan.

Only rendering is timed. Cycles is given its cheapest settings that draw the same frame: one thread, no
denoising, no bounces, and its scene kept from one frame to the next.
"""

import json
import math
import sys
import time
from pathlib import Path

import bpy
from mathutils import Matrix, Vector

Z_UP = Matrix.Rotation(math.pi / 2, 4, "X")
TO_CAMERA = Matrix.Diagonal((-1, 1, -1, 1))


def open_scene(glb, plan):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=glb)
    scene = bpy.context.scene
    render, cycles = scene.render, scene.cycles
    render.engine = "CYCLES"
    render.resolution_x = render.resolution_y = plan["size"]
    render.use_persistent_data = render.film_transparent = True
    render.threads_mode, render.threads = "FIXED", 1
    cycles.samples, cycles.max_bounces = plan["samples"], 0
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_light_tree = False
    scene.view_settings.view_transform = "Standard"
    scene.camera = add(bpy.data.cameras.new("Camera"))
    scene.camera.data.angle = math.radians(plan["field_of_view_deg"])
    return scene, [add(bpy.data.lights.new("Lamp", "POINT")) for _ in plan["lamps"]]


def add(data):
    placed = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(placed)
    return placed


def render_asset(asset, plan, folder):
    scene, lamps = open_scene(asset["glb"], plan)
    bodies = {body: body.matrix_world.copy() for body in scene.objects if body.get("role") == "body"}
    for key, shot in asset["shots"].items():
        for body, rest in bodies.items():
            move = Matrix(shot["pose"].get(body["path"], Matrix()))
            body.matrix_world = Z_UP @ move @ Z_UP.inverted() @ rest
        world_from_view = Z_UP @ Matrix(shot["view"]).inverted()
        distance = world_from_view.median_scale
        scene.camera.matrix_world = (world_from_view @ TO_CAMERA).normalized()
        scene.camera.data.clip_start, scene.camera.data.clip_end = distance / 100, distance * 100
        for lamp, (position, irradiance) in zip(lamps, plan["lamps"], strict=True):
            lamp.location = world_from_view @ Vector(position)
            reach = (Vector(position) - Vector((0, 0, 1))).length * distance
            lamp.data.energy, lamp.data.shadow_soft_size = 4 * math.pi * irradiance[1] * reach**2, 0
        scene.render.filepath = str(folder / f"{key}.png")
        before = time.process_time()
        bpy.ops.render.render(write_still=True)
        yield key, time.process_time() - before


if __name__ == "__main__":
    plan_path = Path(sys.argv[1])
    plan = json.loads(plan_path.read_text())
    costs = dict(cost for asset in plan["assets"] for cost in render_asset(asset, plan, plan_path.parent))
    plan_path.with_name("costs.json").write_text(json.dumps(costs))
