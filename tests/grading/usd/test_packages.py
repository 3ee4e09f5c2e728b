import io
import shutil
import zipfile

import pytest
from PIL import Image

from grading.dataset.cache import Cache
from grading.records.errors import BadInputError, PackageError
from grading.records.package import Package
from grading.sandbox.jobs import metered
from grading.usd.layers import layer_text
from grading.usd.packages import choose_root, open_package
from grading.usd.scenes import read_path, read_scene
from tests.shared import SHARED, needs_shared
from tests.stages import layer, prim, unit_cube, write_files


def png():
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), "red").save(stream, "PNG")
    return stream.getvalue()


PAINTED = layer(
    unit_cube("Box", "rel material:binding = </Paint>", schemas=['"MaterialBindingAPI"']),
    prim(
        "Material",
        "Paint",
        "token outputs:surface.connect = </Paint/Surface.outputs:surface>",
        prim(
            "Shader",
            "Surface",
            'uniform token info:id = "UsdPreviewSurface"',
            "color3f inputs:diffuseColor.connect = </Paint/Map.outputs:rgb>",
            "token outputs:surface",
        ),
        prim(
            "Shader",
            "Map",
            'uniform token info:id = "UsdUVTexture"',
            "asset inputs:file = @../maps/red.png@",
            "float3 outputs:rgb",
        ),
    ),
)
ASSET = {
    "My Box.USDA": layer(metadata="subLayers = [@./parts/a box.usda@]"),
    "parts/a box.usda": PAINTED,
    "maps/red.png": png(),
}
EXTRAS = {"README.md": "A box.", "LICENSE": "CC0", "thumbnails/box.png": png()}
LITTER = {".DS_Store": "x", "__MACOSX/._My Box.USDA": "x", "parts/._a box.usda": "x"}


def zipped(path, files, method=zipfile.ZIP_STORED):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def wrapped(files):
    return {f"download/{name}": content for name, content in files.items()}


FORMS = {
    "folder": lambda at: write_files(at, ASSET),
    "littered folder": lambda at: write_files(at, ASSET | LITTER),
    "root layer": lambda at: write_files(at, ASSET | EXTRAS | {"other.usda": layer()}) / "My Box.USDA",
    "usdz": lambda at: zipped(at / "box.USDZ", ASSET),
    "folder around a usdz": lambda at: write_files(zipped(at / "box.usdz", ASSET).parent, EXTRAS),
    "zip": lambda at: zipped(at / "box.zip", ASSET, zipfile.ZIP_DEFLATED),
    "zip with no suffix": lambda at: zipped(at / "submission", ASSET),
    "zip from a Mac": lambda at: zipped(at / "box.ZIP", wrapped(ASSET) | LITTER),
    "tar": lambda at: at / shutil.make_archive(at / "box", "gztar", write_files(at / "in", wrapped(ASSET))),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_package_and_scene(tmp_path, form):
    expected = Package.in_folder(write_files(tmp_path / "plain", ASSET), "My Box.USDA")
    path = FORMS[form](tmp_path / "given")
    with open_package(path) as package:
        assert (package.root, package.files) == (expected.root, expected.files)
        assert Package.in_folder(package.folder, package.root).digest == expected.digest
        scenes = [read_scene(package), read_path(path)]
    for scene in scenes:
        assert [collider.path for collider in scene.colliders] == ["/Box"]
        assert [image.data for image in scene.images] == [png()]


def test_a_folder_keeps_its_readme_and_pictures_and_is_not_copied(tmp_path):
    with open_package(write_files(tmp_path, ASSET | EXTRAS)) as package:
        assert package.folder == tmp_path.resolve()
        assert {file.path for file in package.files} == {*ASSET, *EXTRAS}


def test_a_private_copy_is_removed_afterwards(tmp_path):
    with open_package(zipped(tmp_path / "box.zip", ASSET)) as package:
        assert package.folder.exists()
    assert not package.folder.exists()


def test_the_named_root_beats_the_preferred_one_which_beats_the_unused_one(tmp_path):
    write_files(tmp_path, ASSET)
    assert choose_root(tmp_path, "./My Box.USDA", preferred_root="parts/a box.usda") == "My Box.USDA"
    assert choose_root(tmp_path, preferred_root="parts/a box.usda") == "parts/a box.usda"
    assert choose_root(tmp_path, preferred_root="absent.usda") == "My Box.USDA"


@pytest.mark.parametrize("root", ["download/b.usda", "b.usda"])
def test_a_root_in_a_zip_may_be_named_with_or_without_the_top_folder(tmp_path, root):
    with open_package(
        zipped(tmp_path / "a.zip", wrapped({"a.usda": layer(), "b.usda": layer()})), root
    ) as package:
        assert package.root == root


@pytest.mark.parametrize(
    "use",
    [
        prim("", "A", metadata="references = @Parts\\B.usda@"),
        prim(
            "", "A", metadata="clips = {dictionary default = {asset[] assetPaths = [@./parts/b.usda@]\n}\n}"
        ),
        prim("", "A", metadata="""references = @`"./parts/b.usda"`@"""),
    ],
)
def test_a_layer_used_in_a_roundabout_or_broken_way_is_not_the_root(tmp_path, use):
    assert choose_root(write_files(tmp_path, {"top.usda": layer(use), "parts/b.usda": layer()})) == "top.usda"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.usda": layer(), "b.usda": layer()}, "Several layers .* --root: a.usda, b.usda"),
        ({"a.usda": "\ufeff" + layer(), "b.usda": layer()}, "a.usda.*byte-order mark.* --root"),
        (
            {f"{a}.usda": layer(metadata=f"subLayers = [@{b}.usda@]") for a, b in ("ab", "ba")},
            "Every layer is used by another.* a.usda, b.usda",
        ),
        (EXTRAS, "holds no USD layer"),
    ],
)
def test_without_one_clear_root_the_error_lists_the_choices(tmp_path, files, message):
    with pytest.raises(PackageError, match=message):
        choose_root(write_files(tmp_path, files))


def test_what_is_not_a_package_is_named(tmp_path):
    write_files(tmp_path, ASSET | EXTRAS)
    for path, root, message in [
        (tmp_path / "absent", None, "does not exist"),
        (tmp_path / "README.md", None, "not a folder, a USD layer"),
        (tmp_path, "../other.usda", "has no layer ../other.usda. Its layers include: My Box.USDA"),
        (tmp_path / "My Box.USDA", "parts/a box.usda", "give its folder"),
    ]:
        with pytest.raises(BadInputError, match=message):
            read_path(path, root)


@pytest.mark.parametrize(
    ("files", "method", "cause"),
    [(ASSET, zipfile.ZIP_DEFLATED, "compressed"), (EXTRAS | ASSET, zipfile.ZIP_STORED, "a layer|root layer")],
)
def test_a_usdz_that_usd_would_refuse_is_unreadable_alone_or_in_a_folder(tmp_path, files, method, cause):
    usdz = zipped(tmp_path / "box.usdz", files, method)
    for path in (usdz, tmp_path):
        with pytest.raises(PackageError, match=cause):
            read_path(path)


def test_a_root_layer_that_usd_refuses_can_still_be_recorded_and_shown(tmp_path):
    with open_package(write_files(tmp_path, {"a.usda": "```\n"}) / "a.usda") as package:
        assert layer_text(package, "a.usda") == "```\n"
        with pytest.raises(PackageError, match="Markdown"):
            read_scene(package)


def test_a_root_layer_brings_its_texture_tiles_and_other_variants(tmp_path):
    variants = 'variantSet "v" = {\n"other" (references = @other.usda@) {\n}\n}'
    needed = {
        "a.usda": layer(prim("", "A", "asset map = @t.<UDIM>.png@", variants)),
        "other.usda": layer(),
        "t.1001.png": png(),
    }
    with open_package(write_files(tmp_path, needed | EXTRAS) / "a.usda") as package:
        assert {file.path for file in package.files} == set(needed)


@needs_shared
def test_a_binary_layer_is_printed_as_text():
    with open_package(SHARED / "corpus/physics/dvrk_ecm_arm") as package:
        assert "def PhysicsPrismaticJoint" in layer_text(package, "ecm.usd")
        with pytest.raises(BadInputError, match="no layer"):
            layer_text(package, "../leap_hand/leap_hand_right.usd")


def test_a_cached_scene_needs_no_job_and_an_edit_is_read_afresh(tmp_path):
    cache, folder = Cache(tmp_path / "cache"), tmp_path / "package"
    for name in ("Old", "New"):
        package = Package.in_folder(write_files(folder, {"a.usda": layer(unit_cube(name))}), "a.usda")
        read_scene(package, cache)
        with metered() as children:
            assert read_scene(package, cache).colliders[0].path == f"/{name}"
        assert children.cpu_seconds == 0
