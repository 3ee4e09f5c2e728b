import math
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import putchunk

from grading.gltf.glb import scene_to_glb
from grading.records.errors import PackageError
from grading.scene.materials import MISSING_TEXTURE, drawn_material
from grading.usd.scenes import read_path
from tests.grading.gltf.inspection import Glb
from tests.grading.usd.confined.drawn_stages import (
    SQUARE_UVS,
    approximations,
    faults,
    material,
    mesh,
    pixels,
    read_stage,
    write_stage,
)

PAINTED = "color3f inputs:diffuseColor.connect = </Look/Paint.outputs:rgb>"
FILE = "asset inputs:file = @./paint.png@\n"
RAW = 'token inputs:sourceColorSpace = "raw"\n'
SURFACE = mesh(more=f"{SQUARE_UVS}\nrel material:binding = </Look>")


@pytest.fixture
def folder(tmp_path):
    Image.new("RGBA", (4, 4), (200, 100, 50, 128)).save(tmp_path / "paint.png")
    return tmp_path


def look_of(folder, text):
    scene = read_stage(folder, text + SURFACE)
    return scene, scene.materials[scene.visuals[0].material]


def test_constant_inputs_are_read_and_kept_within_range(folder):
    inputs = """color3f inputs:diffuseColor = (2, 0.5, -1)
        color3f inputs:emissiveColor = (4, 0, 0)
        float inputs:metallic = 1
        float inputs:roughness = 0.25
        float inputs:opacity = 0.5
        float inputs:clearcoat = 0.75
        float inputs:ior = 2"""
    _, look = look_of(folder, material(inputs))
    assert (look.base_colour, look.emissive) == ((1, 0.5, 0), (4, 0, 0))
    assert (look.metallic, look.roughness, look.opacity, look.clearcoat, look.ior) == (1, 0.25, 0.5, 0.75, 2)


def test_the_specular_workflow_ignores_metallic(folder):
    inputs = """int inputs:useSpecularWorkflow = 1
        float inputs:metallic = 1
        color3f inputs:specularColor = (1, 0, 0)"""
    _, look = look_of(folder, material(inputs))
    assert (look.metallic, look.specular_colour) == (0, (1, 0, 0))


def test_a_texture_that_gltf_can_use_keeps_its_bytes_and_its_scale_becomes_the_factor(folder):
    inputs = f"{PAINTED}\nfloat inputs:opacity.connect = </Look/Paint.outputs:a>"
    scene, look = look_of(folder, material(inputs, Paint=FILE + "float4 inputs:scale = (0.5, 1, 1, 0.25)"))
    assert scene.images[0].data == (folder / "paint.png").read_bytes()
    assert scene.images[0].thumbnail == bytes([200, 100, 50, 128]) * 256
    assert (look.base_colour, look.opacity, look.opacity_textured) == ((0.5, 1, 1), 0.25, True)


def test_an_alpha_that_is_not_connected_does_not_thin_a_constant_opacity(folder):
    scene, look = look_of(folder, material(f"{PAINTED}\nfloat inputs:opacity = 0.5", Paint=FILE))
    assert pixels(scene, look.base_colour_texture)[0, 0].tolist() == [200, 100, 50, 255]


def test_a_bias_is_added_to_linear_values(folder):
    given = FILE + "float4 inputs:scale = (0, 1, -1, 1)\nfloat4 inputs:bias = (0.5, 0, 1, 0)"
    scene, look = look_of(folder, material(PAINTED, Paint=given))
    assert pixels(scene, look.base_colour_texture)[0, 0, :3].tolist() == [188, 100, 251]


def test_any_channel_of_any_file_reaches_the_band_where_gltf_wants_it(folder):
    Image.new("L", (8, 8), 30).save(folder / "metal.png")
    inputs = """float inputs:roughness.connect = </Look/Paint.outputs:r>
        float inputs:metallic.connect = </Look/Metal.outputs:r>
        float inputs:occlusion.connect = </Look/Paint.outputs:a>"""
    scene, look = look_of(
        folder, material(inputs, Paint=FILE + RAW, Metal="asset inputs:file = @./metal.png@")
    )
    assert pixels(scene, look.metallic_roughness_texture)[7, 7, 1:3].tolist() == [200, 30]
    assert pixels(scene, look.occlusion_texture)[0, 0, 0] == 128
    assert (look.roughness, look.metallic) == (1, 1)


def test_a_normal_map_with_green_flipped_by_its_scale_is_flipped(folder):
    given = FILE + RAW + "float4 inputs:scale = (2, -2, 2, 1)\nfloat4 inputs:bias = (-1, 1, -1, 0)"
    scene, look = look_of(
        folder, material("normal3f inputs:normal.connect = </Look/Paint.outputs:rgb>", Paint=given)
    )
    assert pixels(scene, look.normal_texture)[0, 0, :3].tolist() == [200, 155, 50]


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("deep.png", Image.fromarray(np.full((4, 4), 100 * 257, np.uint16)), (100, 100, 100)),
        ("print.jpg", Image.new("CMYK", (8, 8), (255, 0, 255, 0)), (0, 255, 0)),
        ("old.bmp", Image.new("RGB", (4, 4), (1, 2, 3)), (1, 2, 3)),
        ("game.tga", Image.new("RGB", (4, 4), (9, 8, 7)), (9, 8, 7)),
    ],
)
def test_an_image_that_browsers_would_misread_is_rewritten(folder, name, image, expected):
    image.save(folder / name)
    given = f'asset inputs:file = @./{name}@\ntoken inputs:sourceColorSpace = "sRGB"'
    scene, look = look_of(folder, material(PAINTED, Paint=given))
    assert pixels(scene, look.base_colour_texture)[0, 0, :3].tolist() == pytest.approx(expected, abs=2)
    assert scene.images[0].data != (folder / name).read_bytes()


def test_deep_grey_with_alpha_is_as_bright_as_the_same_grey_in_8_bits(folder):
    with (folder / "deep.png").open("wb") as png:  # Pillow cannot write this kind.
        png.write(b"\x89PNG\r\n\x1a\n")
        putchunk(png, b"IHDR", struct.pack(">IIBBBBB", 1, 1, 16, 4, 0, 0, 0))
        putchunk(png, b"IDAT", zlib.compress(bytes([0, 100, 100, 255, 255])))
        putchunk(png, b"IEND")
    Image.new("LA", (1, 1), (100, 255)).save(folder / "shallow.png")
    looks = [
        look_of(folder, material(PAINTED, Paint=FILE.replace("paint", name))) for name in ("deep", "shallow")
    ]
    assert [pixels(scene, look.base_colour_texture)[0, 0, 0] for scene, look in looks] == [168, 168]


def test_a_uv_transform_lands_on_the_same_texel_in_the_glb(folder):
    turn = """def Shader "Turn" {
        uniform token info:id = "UsdTransform2d"
        float2 inputs:in.connect = </Look/Uv.outputs:result>
        float2 inputs:scale = (2, 3)
        float inputs:rotation = 90
        float2 inputs:translation = (0.25, 0.5)
        float2 outputs:result
    }"""
    given = FILE + 'float2 inputs:st.connect = </Turn.outputs:result>\ntoken inputs:wrapS = "mirror"'
    scene, look = look_of(folder, f"{turn}\n{material(PAINTED, Paint=given)}")
    assert (look.base_colour_texture.rotation_rad, look.base_colour_texture.wrap) == (
        math.pi / 2,
        ("mirror", "repeat"),
    )
    glb = Glb(scene_to_glb(scene))
    # (1, 1) is scaled to (2, 3), turned to (−3, 2) and moved to (−2.75, 2.5). glTF counts V from the top.
    assert glb.texture_uvs(glb.drawn()[0])[0, 2] == pytest.approx([-2.75, 1 - 2.5])


def test_black_wrapping_clamps_to_a_transparent_border(folder):
    scene, look = look_of(folder, material(PAINTED, Paint=FILE + 'token inputs:wrapS = "black"'))
    texture = look.base_colour_texture
    assert pixels(scene, texture)[0, :, 0].tolist() == [0, 200, 200, 200, 200, 0]
    assert texture.lookup(np.array([[0.0, 0.0], [1.0, 1.0]])) == pytest.approx(
        np.array([[1 / 6, 0], [5 / 6, 1]])
    )
    assert texture.wrap == ("clamp", "repeat")


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "replaced by text": lambda file: file.write_text("<html>Not found</html>"),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:-300]),
}


@pytest.mark.parametrize("thumbnails", [True, False])
@pytest.mark.parametrize("encoding", ["PNG", "JPEG"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_texture_is_a_fault_and_looks_missing(folder, damage, encoding, thumbnails):
    Image.effect_noise((64, 64), 50).convert("RGB").save(folder / "paint.png", encoding)
    DAMAGE[damage](folder / "paint.png")
    scene = read_path(write_stage(folder, material(PAINTED, Paint=FILE) + SURFACE), thumbnails=thumbnails)
    assert faults(scene) == [("material", "/Look/Paint", "inputs:file")]
    assert drawn_material(scene.materials[0]).base_colour == MISSING_TEXTURE.base_colour


def test_a_texture_past_the_limit_refuses_the_package(folder, monkeypatch):
    monkeypatch.setenv("SIMREPAIR_MAX_TEXTURE_PIXELS", "15")
    with pytest.raises(PackageError, match=r"paint\.png is 4 × 4.*SIMREPAIR_MAX_TEXTURE_PIXELS"):
        look_of(folder, material(PAINTED, Paint=FILE))


def test_the_first_tile_of_a_udim_set_is_drawn(folder):
    for tile, level in ((1001, 10), (1002, 20)):
        Image.new("RGB", (2, 2), (level, 0, 0)).save(folder / f"tile.{tile}.png")
    scene, look = look_of(folder, material(PAINTED, Paint="asset inputs:file = @./tile.<UDIM>.png@"))
    assert pixels(scene, look.base_colour_texture)[0, 0, 0] == 10
    assert "2 tiles" in approximations(scene)[0]


def test_a_usdz_looks_the_same_as_its_loose_files(folder):
    loose, _ = look_of(folder, material(PAINTED, Paint=FILE))
    with zipfile.ZipFile(folder / "packed.usdz", "w") as packed:
        for name in ("stage.usda", "paint.png"):
            packed.write(folder / name, name)
    assert scene_to_glb(read_path(folder / "packed.usdz")) == scene_to_glb(loose)
    assert scene_to_glb(read_path(folder, "packed.usdz")) == scene_to_glb(loose)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SURFACE, ("/Mesh", "material:binding")),
        ('def Material "Look" {}\n' + SURFACE, ("/Look", "outputs:surface")),
        ('def Material "Look" {\nrel outputs:surface = </Mesh>\n}\n' + SURFACE, ("/Look", None)),
        (material(PAINTED) + SURFACE, ("/Look/Surface", "inputs:diffuseColor")),
        (material("float inputs:roughness = nan") + SURFACE, ("/Look/Surface", "inputs:roughness")),
        (material('string inputs:opacity = "half"') + SURFACE, ("/Look/Surface", "inputs:opacity")),
        (material(PAINTED, Paint=FILE) + SURFACE.replace(":st", ":uv"), ("/Mesh", "primvars:st")),
    ],
)
def test_a_broken_network_is_named_and_the_mesh_is_still_drawn(folder, text, fault):
    scene = read_stage(folder, text)
    assert faults(scene) == [("material", *fault)]
    assert len(scene.visuals) == 1


def mdl(module, inputs):
    return f"""def Material "Look" {{
        token outputs:mdl:surface.connect = </Look/Surface.outputs:out>
        def Shader "Surface" {{
            uniform token info:implementationSource = "sourceAsset"
            uniform asset info:mdl:sourceAsset = @{module}.mdl@
            {inputs}
            token outputs:out
        }}
    }}
    """


def test_omnipbrs_basic_inputs_are_read(folder):
    inputs = """asset inputs:diffuse_texture = @./paint.png@
        color3f inputs:diffuse_tint = (1, 0.5, 1)
        float2 inputs:texture_scale = (2, 2)
        float inputs:metallic_constant = 1
        float inputs:reflection_roughness_constant = 0.25
        color3f inputs:emissive_color = (1, 1, 1)
        bool inputs:enable_opacity = 1
        float inputs:opacity_constant = 0.5"""
    scene, look = look_of(folder, mdl("OmniPBR", inputs))
    assert (look.base_colour, look.base_colour_texture.scale) == ((1, 0.5, 1), (2, 2))
    assert (look.metallic, look.roughness, look.opacity, look.emissive) == (1, 0.25, 0.5, (0, 0, 0))
    assert scene.problems == ()


def test_an_unknown_shader_is_listed_and_is_not_the_assets_fault(folder):
    scene = read_stage(folder, mdl("Velvet", "") + SURFACE)
    assert (faults(scene), scene.visuals[0].material) == ([], None)
    assert approximations(scene) == ["The Velvet shader is not run: the display colour stands in."]


def test_omnipbr_reads_the_first_uv_set_whatever_its_name(folder):
    look = mdl("OmniPBR", "asset inputs:diffuse_texture = @./paint.png@")
    scene = read_stage(folder, look + SURFACE.replace("primvars:st", "primvars:UVMap"))
    assert scene.meshes[0].uvs.tolist() == [[0, 0], [1, 0], [1, 1], [0, 1]]
    assert scene.problems == ()


def test_a_materialx_image_is_a_texture(folder):
    text = material(PAINTED, Paint=f"{FILE}float2 inputs:uvtiling = (2, 3)")
    scene, look = look_of(folder, text.replace("UsdUVTexture", "ND_tiledimage_color3"))
    assert look.base_colour_texture.scale == (2, 3)
    assert pixels(scene, look.base_colour_texture)[0, 0, :3].tolist() == [200, 100, 50]
    assert scene.meshes[0].uvs is not None
    assert scene.problems == ()


def test_a_file_written_as_text_is_named(folder):
    scene, _ = look_of(folder, material(PAINTED, Paint='string inputs:file = "paint.png"'))
    assert faults(scene) == [("material", "/Look/Paint", "inputs:file")]


@pytest.mark.parametrize("name", ["", "st:indices", "UV Map"])
def test_a_reader_of_no_primvar_is_named_and_the_mesh_is_drawn(folder, name):
    scene, _ = look_of(folder, material(PAINTED, Paint=FILE).replace('varname = "st"', f'varname = "{name}"'))
    assert [kind for kind, *_ in faults(scene)] == ["material"]
