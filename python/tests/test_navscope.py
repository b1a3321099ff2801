import multiprocessing
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import navscope

ROOT = Path(__file__).parents[2]


def box(west, north, east, south):
    return [(west, north), (east, north), (east, south), (west, south)]


@pytest.fixture
def scene():
    """Two rooms, and a door that is 2 wide."""
    scene = navscope.Scene(navscope.Agent(radius=0.5))
    scene.add_floor(box(0, 0, 20, 10))
    scene.add_obstacle(box(9.5, 0, 10.5, 4), name="wall")
    scene.add_obstacle(box(9.5, 6, 10.5, 10))
    scene.add_area(box(9, 4, 11, 6), "door", 3)
    return scene


SHUT = navscope.Query(exclude=["door"])


def test_a_path_has_its_points_length_and_cost(scene):
    mesh = scene.bake()
    path = mesh.find_path((2, 5), np.array([18, 0, 5], dtype=np.float32))
    assert (path.status, path.length, path.cost) == ("complete", 16, pytest.approx(20))
    assert path.points.tolist() == [[2, 0, 5], [18, 0, 5]]
    assert mesh.find_path((2, 5), (18, 5), SHUT).status == "partial"
    assert mesh.find_path((2, 5), (18, 5), navscope.Query(costs={"door": 1}, exact=True)).is_exact
    assert mesh.find_path((2, 2), (18, 2), navscope.Query(budget=1)).status == "out_of_budget"
    assert mesh.find_path((2, 5), (np.nan, 5)).points.shape == (0, 3)


def test_a_batch_gives_the_paths_that_single_calls_give(scene):
    mesh = scene.bake()
    starts = mesh.random_points(50, seed=1)
    goals = np.asfortranarray(mesh.random_points(100, seed=2))[::2]
    exact = navscope.Query(costs={"door": 1}, exact=True)
    costs = [mesh.find_path(start, goal, exact).cost for start, goal in zip(starts, goals, strict=True)]
    assert [path.cost for path in mesh.find_paths(starts, goals, exact)] == pytest.approx(costs, abs=1e-9)
    assert mesh.find_paths([], []) == []
    assert mesh.find_path_to_nearest((8, 1), [(12, 1), (2, 1)])[0] == 1


def test_local_queries_keep_to_a_filter(scene):
    mesh = scene.bake()
    assert mesh.raycast((2, 5), (18, 5)) is None
    assert mesh.raycast((2, 5), (18, 5), SHUT).distance == pytest.approx(7)
    assert mesh.move_along_surface((8.5, 5), (9.5, 5), SHUT).tolist() == [9, 0, 5]
    assert mesh.nearest((9.2, 5), query=SHUT).tolist() == [9, 0, 5]
    assert mesh.nearest((50, 50), reach=1) is None
    assert mesh.distance_to_wall((2, 5)).distance == pytest.approx(1.5, abs=1e-3)
    assert [mesh.are_joined((2, 5), (18, 5), query) for query in (None, SHUT)] == [True, False]
    assert (mesh.area_name((10, 5)), mesh.area_name((2, 5)), mesh.island((2, 5))) == ("door", None, 0)
    near = mesh.random_points(200, near=(8, 5), radius=3, query=SHUT)
    assert np.linalg.norm(near - [8, 0, 5], axis=1).max() <= 3
    assert near[:, 0].max() <= 9.5


def test_a_level_is_built_from_arrays_of_any_number_type():
    vertices = np.array([[0, 0, 0], [0, 0, 9], [9, 3, 9], [9, 3, 0]], dtype=np.float32)
    scene = navscope.Scene()
    scene.add_triangles(vertices, np.array([[0, 1, 2], [0, 2, 3]], dtype=np.uint16))
    mesh = scene.bake()
    assert mesh.find_path((1, 4), (7, 4)).length == pytest.approx(np.hypot(6, 2), abs=0.01)
    triangles = mesh.triangles()
    upward = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 1]
    assert upward.sum() / 2 == pytest.approx(mesh.area)


def test_an_explanation_gives_an_agent_that_gets_through(scene):
    scene.agent = scene.agent.replace(radius=1.2)
    why = scene.explain((2, 5), (18, 5))
    assert (why.cause, why.gap) == ("too_narrow", pytest.approx(2, abs=0.01))
    assert "wall" in str(why)
    scene.agent = why.fixed_agent
    assert scene.bake().find_path((2, 5), (18, 5)).status == "complete"


def test_a_mesh_is_exported_loaded_and_pickled(scene, tmp_path):
    scene.add_link((2, 2), (18, 2), name="zip", two_way=False, cost=1)
    mesh = scene.bake()
    assert mesh.export(tmp_path / "bühne 1.json") == []
    assert "cannot hold" in mesh.export(str(tmp_path / "rooms.obj"))[-1]
    for copy in navscope.NavMesh.load(tmp_path / "bühne 1.json"), pickle.loads(pickle.dumps(mesh)):
        assert copy.area == pytest.approx(mesh.area)
        assert copy.find_path((1, 2), (19, 2)).links == {1: "zip"}
        assert [(link.name, link.end.tolist()) for link in copy.links()] == [("zip", [18, 0, 2])]


def test_a_mesh_shows_itself_in_a_notebook(scene):
    for mesh in scene.bake(), navscope.Scene().bake():
        picture = ElementTree.fromstring(mesh._repr_svg_())
        assert len(picture.findall(".//{*}polygon")) == mesh.polygon_count


def test_a_crowd_walks_round_a_player(scene):
    crowd = navscope.Crowd(scene.bake(), scene.agent)
    walker, barred, steered = (crowd.add((2, z)) for z in (5, 2, 8))
    crowd.add_player((5, 5), 0.5)
    crowd.set_filter(barred, SHUT)
    crowd.send(walker, (18, 5))
    crowd.send(barred, (18, 2))
    crowd.steer(steered, (0.2, 0))
    crowd.advance(0.5)
    assert crowd.path(walker)[-1].tolist() == [18, 0, 5]
    assert crowd.velocities()[2] == pytest.approx([0.2, 0, 0], abs=0.1)
    crowd.advance(20)
    assert dict(crowd.take_outcomes()) == {walker: "arrived", barred: "unreachable"}
    assert (crowd.state(steered), crowd.is_busy) == ("steered", False)
    assert crowd.positions()[3].tolist() == [5, 0, 5]


def test_errors_are_exceptions_with_a_kind(scene, tmp_path):
    def kind_of(error_type, call, *arguments):
        with pytest.raises(error_type) as raised:
            call(*arguments)
        return raised.value.kind

    def opened(text):
        (tmp_path / "scene.toml").write_text(text)
        return navscope.Scene.open(tmp_path / "scene.toml")

    assert kind_of(navscope.FileError, navscope.Scene.open, "nowhere.toml") == "not_found"
    assert kind_of(navscope.FileError, opened, "[[import]]\npath = 'nowhere.obj'") == "not_found"
    assert kind_of(navscope.FileError, opened, "[[floor") == "malformed"
    assert kind_of(navscope.FileError, opened, "version = 99") == "unsupported"
    assert kind_of(navscope.FileError, scene.bake().export, tmp_path / "mesh.docx") == "unsupported"
    assert kind_of(navscope.Error, navscope.Scene.open(ROOT / "scenes/wilderness.toml").bake) == "too_large"
    scene.agent = navscope.Agent(radius=-1)
    assert kind_of(navscope.BakeError, scene.bake) == "invalid_value"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda scene: scene.bake().find_path((1, 2, 3, 4), (0, 0)), r"start must be .* the shape \[4\]"),
        (lambda scene: scene.bake().find_paths([(1, 2)], [(1, 2), (3, 4)]), "1 starts, but 2 goals"),
        (lambda scene: scene.bake().raycast((99, 99), (0, 0)), "start is off the mesh"),
        (lambda scene: scene.bake().random_points(10**12), "count must be at most"),
        (lambda scene: scene.add_floor([1, 2, 3]), "outline must be rows of 2"),
        (lambda scene: scene.add_triangles(np.eye(3), [[0, 1, -1]]), "-1 is none"),
        (lambda scene: scene.add_triangles(np.eye(3), [[0, 1, 7]]), "7"),
        (lambda scene: scene.agent.replace(raduis=1), "no 'raduis'; it has radius"),
    ],
)
def test_a_wrong_argument_is_named(scene, call, words):
    with pytest.raises((ValueError, TypeError, navscope.Error), match=words):
        call(scene)


def test_a_long_call_lets_other_threads_run():
    scene = navscope.Scene.open(ROOT / "scenes/forest.toml")
    events = []

    def bake():
        events.append("began")
        scene.bake()
        events.append("ended")

    # With so long an interval, this thread only runs again when the other gives up the lock itself.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=bake)
        worker.start()
        events.append("meanwhile")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["began", "meanwhile", "ended"]


def baked_area():
    return navscope.Scene.open(ROOT / "scenes/townhouse.toml").bake().area


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_process_that_is_forked_after_a_bake_can_bake():
    area = baked_area()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(baked_area).get(timeout=60) == area


def test_the_manuals_examples_run_as_one_script():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=ROOT, check=True)
