import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from grading.dataset.cache import NO_CACHE
from grading.records.errors import PackageError
from grading.records.package import Package
from grading.render.footage import program_paths, sample_footage
from tests.footage import number_of, shade, write_animation, write_frames


def sampled(folder, count=6):
    return sample_footage(Package.in_folder(folder, None), count, 64, NO_CACHE)


def numbers(folder, count=6):
    return [number_of(png) for png in sampled(folder, count).pngs]


def test_frames_sort_as_people_number_them_and_are_sampled_evenly_from_first_to_last(tmp_path):
    assert numbers(write_frames(tmp_path, range(1, 12))) == [1, 3, 5, 7, 9, 11]


def test_padding_case_and_format_do_not_disturb_the_order(tmp_path):
    for number, name in [(1, "Shot 001.PNG"), (2, "shot 2.jpg"), (10, "SHOT 10.webp")]:
        shade(number).save(tmp_path / name, quality=100)
    assert numbers(tmp_path) == [1, 2, 10]


@pytest.mark.parametrize(
    "names",
    [
        ["t0.0", "t0.25", "t0.5", "t1.0"],
        ["take0.1", "take0.2", "take0.10", "take1.1"],
        ["cam1.2", "cam1.9", "cam1.11", "cam1.12"],
        ["shot", "shot (2)", "shot (3)", "shot (10)"],
    ],
)
def test_times_and_counters_are_told_apart_and_an_unnumbered_stray_is_no_frame(tmp_path, names):
    for number, name in enumerate([*names, "contact sheet"]):
        shade(number).save(tmp_path / f"{name}.png")
    assert numbers(tmp_path) == [0, 1, 2, 3]


@pytest.mark.parametrize("suffix", ["gif", "webp", "png", "tiff"])
def test_an_animated_image_is_its_frames(tmp_path, suffix):
    write_animation(tmp_path / f"run.{suffix}", range(17))
    assert numbers(tmp_path, 9) == list(range(0, 17, 2))


def test_a_preview_litter_and_textures_beside_the_frames_are_passed_over(tmp_path):
    write_animation(write_frames(tmp_path / "out/frames", [1, 2]) / "preview.gif", [7, 8, 9])
    write_frames(tmp_path / "textures", [5, 6, 7])
    (tmp_path / "out/frames/._frame1.png").write_bytes(b"resource fork")
    (tmp_path / "build.py").write_text("import bpy")
    assert numbers(tmp_path) == [1, 2]
    assert program_paths(Package.in_folder(tmp_path, None)) == ["build.py"]


def test_sixteen_bit_frames_keep_their_greys_and_large_ones_shrink(tmp_path):
    Image.fromarray(np.full((100, 200), 100 * 256, np.uint16)).save(tmp_path / "1.png")
    frame = Image.open(io.BytesIO(sampled(tmp_path).pngs[0]))
    assert (frame.size, frame.getpixel((0, 0))) == ((64, 32), (100, 100, 100))


def test_metadata_does_not_survive(tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "famous-actor")
    shade(1).save(tmp_path / "1.png", pnginfo=notes, icc_profile=b"famous-actor")
    frame = Image.open(io.BytesIO(sampled(tmp_path).pngs[0]))
    assert frame.info == {}


def enormous(folder):
    data = bytearray((write_frames(folder, [1]) / "frame1.png").read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (folder / "frame1.png").write_bytes(data)


def truncated(folder):
    path = write_frames(folder, [1, 2]) / "frame2.png"
    path.write_bytes(path.read_bytes()[:50])


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda folder: (folder / "run.mp4").write_text("video"), "There are no frames"),
        (lambda folder: (folder / "1.png").write_text("%!PS-Adobe-3.0 EPSF-3.0"), "1.png is damaged"),
        (truncated, "frame2.png is damaged"),
        (enormous, "60000 × 60000"),
        (lambda folder: [write_frames(folder / name, [1, 2]) for name in "ab"], "both a/ and b/"),
        (
            lambda folder: [write_animation(folder / f"{name}.gif", [1, 2]) for name in "ab"],
            "a.gif and b.gif",
        ),
    ],
)
def test_what_cannot_be_taken_as_frames_is_refused_by_name(tmp_path, write, message):
    write(tmp_path)
    with pytest.raises(PackageError, match=message):
        sampled(tmp_path)
