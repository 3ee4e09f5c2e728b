"""Converts with Blender: `blender_convert.py ROUNDS OUTPUT_FOLDER LAYER...`. Writes `costs.json` there.

An asset's time covers emptying the scene in the cheapest way, importing and exporting.
"""

import json
import sys
import time
from pathlib import Path

import bpy

rounds, output, layers = int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
cpu_s: dict[str, list[float]] = {layer: [] for layer in layers}
for _ in range(rounds):
    for index, layer in enumerate(layers):
        before = time.process_time()
        for kind in ("objects", "collections", "meshes", "materials", "images", "actions"):
            bpy.data.batch_remove(list(getattr(bpy.data, kind)))
        bpy.ops.wm.usd_import(filepath=layer)
        bpy.ops.export_scene.gltf(filepath=str(output / f"{index}.glb"), use_visible=True)
        cpu_s[layer].append(time.process_time() - before)
(output / "costs.json").write_text(json.dumps(list(cpu_s.values())))
