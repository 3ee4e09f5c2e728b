import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from grading.records.errors import HostError, PackageError
from grading.sandbox import jobs
from grading.sandbox.confinement import landlock_version
from grading.sandbox.engines import Engine
from grading.scene.geometry import Mesh, Visual
from grading.scene.model import Scene

PLAIN = Engine()
needs_landlock = pytest.mark.skipif(not landlock_version(), reason="this kernel has no Landlock")


def evaluate(expression, returns=int | str, **options):
    return jobs.run(PLAIN, "builtins:eval", expression, {}, returns=returns, **options)


def test_a_scene_comes_back_with_its_nans_and_empty_arrays():
    mesh = Mesh(np.array([[0, np.nan, np.inf]], np.float32), np.empty((0, 3), np.uint32))
    sent = Scene(meshes=(mesh,), visuals=(Visual("/A", 0, np.arange(16.0).reshape(4, 4).T),))
    scene = jobs.run(PLAIN, "copy:copy", sent, returns=Scene)
    np.testing.assert_array_equal(scene.meshes[0].points, mesh.points)
    np.testing.assert_array_equal(scene.visuals[0].world_from_local, sent.visuals[0].world_from_local)
    assert scene.meshes[0].triangles.shape == (0, 3)


def test_a_default_socket_timeout_cuts_no_large_job_short():
    socket.setdefaulttimeout(0.001)
    try:
        assert jobs.run(Engine(), "copy:copy", bytes(10**7), returns=bytes) == bytes(10**7)
    finally:
        socket.setdefaulttimeout(None)


def test_a_child_does_not_inherit_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert jobs.run(Engine(), "os:getenv", "OPENAI_API_KEY", "unset", returns=str) == "unset"


@needs_landlock
def test_a_child_reads_only_what_it_is_given(tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/inside").write_text("inside")
    (tmp_path / "outside").write_text("outside")
    reads = [tmp_path / "package"]
    assert evaluate(f"open('{tmp_path}/package/inside').read()", reads=reads) == "inside"
    for forbidden in (f"open('{tmp_path}/outside')", f"open('{tmp_path}/package/inside', 'w')"):
        with pytest.raises(PackageError, match="PermissionError"):
            evaluate(forbidden, reads=reads)


@pytest.mark.skipif(landlock_version() < 4, reason="this kernel's Landlock does not cover TCP")
def test_a_child_cannot_connect():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        pytest.raises(PackageError, match="PermissionError"),
    ):
        evaluate(f"__import__('socket').socket().connect({server.getsockname()})")


@pytest.mark.parametrize(
    ("expression", "error", "message"),
    [
        ("__import__('ctypes').string_at(0)", PackageError, "SIGSEGV"),
        ("__import__('os')._exit(0)", HostError, "did not arrive"),
        ("sum(iter(int, 1))", PackageError, "over 1 s of CPU"),
        ("__import__('signal').raise_signal(14)", HostError, "wall-clock"),
        ("__import__('signal').raise_signal(9)", HostError, "killed"),
    ],
)
def test_a_death_is_blamed_rightly_and_the_next_job_runs(expression, error, message):
    with pytest.raises(error, match=message):
        evaluate(expression, cpu_seconds=1)
    assert evaluate("1 + 1") == 2


@needs_landlock
def test_memory_is_limited(monkeypatch):
    monkeypatch.setenv("SIMREPAIR_MAX_MEMORY_BYTES", str(10**8))
    with pytest.raises(PackageError, match="SIMREPAIR_MAX_MEMORY_BYTES"):
        evaluate("len(bytearray(10**9))")


def test_a_killed_fork_server_is_replaced():
    engine = Engine()
    server = jobs.run(engine, "os:getppid", returns=int)
    os.kill(server, signal.SIGKILL)
    os.waitpid(server, 0)
    assert jobs.run(engine, "os:getppid", returns=int) != server


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(evaluate, [f"{number} * 2" for number in range(40)])) == list(range(0, 80, 2))
