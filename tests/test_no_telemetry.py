import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from shotfind.engine import MODELS

USE = """
import sys
from shotfind.engine import IndexOptions, Library

library = Library(sys.argv[1])
library.index(sys.argv[2], IndexOptions(model="resnet18", screen_text=True))
assert library.search("a cat") and library.similar(sys.argv[3]) and "onnxruntime" in sys.modules
"""


def as_a_new_user(**variables):
    return {name: value for name, value in os.environ.items() if "TELEMETRY" not in name} | variables


@pytest.fixture(scope="module")
def first_use(films, tmp_path_factory):
    """Indexes and searches in an empty home folder. Where it can, it cuts off the network and traces connections."""
    home, work = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("work")
    graphs = MODELS["resnet18"].graphs()
    shutil.copytree(graphs, home / ".cache" / "shotfind" / graphs.name)
    watch = ["unshare", "-rn", "strace", "-fqq", "--seccomp-bpf", "-e", "trace=%network", "-o", work / "trace"]
    if not shutil.which("unshare") or subprocess.run([*watch, "true"], capture_output=True).returncode:
        watch = []
    command = [*watch, sys.executable, "-c", USE, work / "library", films / "home.mp4", films / "space.mp4"]
    environment = as_a_new_user(HOME=str(home), XDG_CACHE_HOME=str(home / ".cache"), HF_HUB_CACHE=HF_HUB_CACHE)
    subprocess.run(command, env=environment, check=True)
    return SimpleNamespace(home=home, trace=(work / "trace").read_text() if watch else None)


def test_no_dependency_stores_a_device_id_or_anything_else(first_use):
    """This is the test that guards onnxruntime: its first upload would come only after nine seconds."""
    files = [path for path in first_use.home.rglob("*") if path.is_file()]
    assert [path for path in files if "shotfind" not in path.relative_to(first_use.home).parts] == []


def test_no_process_tries_to_connect(first_use):
    if first_use.trace is None:
        pytest.skip("needs strace and network namespaces")
    assert [call for call in first_use.trace.splitlines() if "sa_family=AF_INET" in call and "bind(" not in call] == []


def test_dependencies_that_were_imported_first_are_silenced_too():
    """onnxruntime is a stand-in here, since the real one would report its own start."""
    program = (
        "import sys, types, huggingface_hub.constants as hub;"
        "sys.modules['onnxruntime'] = types.SimpleNamespace(disable_telemetry_events=lambda: print('off'));"
        "import shotfind.engine; print(hub.HF_HUB_DISABLE_TELEMETRY)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], env=as_a_new_user()).split() == [b"off", b"True"]
