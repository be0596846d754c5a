import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from shotfind.engine import IndexOptions, Library, Query, ShotfindError, Step, Thing
from shotfind.engine.indexing.analyses.embeddings import ZONE_SCALE
from shotfind.engine.models import hub, wordnet
from shotfind.engine.models.image_encoder import TorchEncoder, image_encoder, squash
from shotfind.engine.models.int8 import balance, quantize_encoder
from shotfind.engine.models.model import MODELS
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.store.writer import writing
from tests.films import photo, write_film

SIGLIP, RESNET = MODELS["siglip2"], MODELS["resnet18"]


@pytest.fixture(scope="module")
def pictures():
    return np.stack([squash(photo(name), 224) for name in ("chelsea", "coffee")])


@pytest.fixture(scope="module")
def siglip_library(films, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("siglip"))
    library.index(films, IndexOptions(device="cpu"))
    return library


@pytest.mark.parametrize(("model", "least"), [(SIGLIP, 0.99), (RESNET, 0.9999)], ids=["siglip2", "resnet18"])
def test_the_cpu_graph_agrees_with_the_model_that_gpus_run(model, least, pictures):
    embeddings, probabilities, zones = image_encoder(model)(pictures)
    exact = TorchEncoder(model, "cpu")(pictures)
    assert (embeddings * exact.embeddings).sum(axis=1).min() > least
    assert (zones * exact.zones).sum(axis=2).mean() > least - 0.02
    assert wordnet.label_names()[probabilities[1].argmax()] in ("espresso", "cup")
    quick = (image_encoder(model)(pictures, quick=True).embeddings * exact.embeddings).sum(axis=1)
    assert quick.min() > least - 0.03
    assert (quick.sum() < (embeddings * exact.embeddings).sum(axis=1).sum()) == bool(model.merges)


def test_both_towers_agree_with_transformers(pictures):
    import torch
    import transformers

    texts = ["Burning candles", "ein Café am Meer, 海", "word " * 62]
    weights = SIGLIP.weights()
    tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP.repo)
    tokens = tokenizer([text.lower() for text in texts], padding="max_length", max_length=64, truncation=True)
    model = transformers.SiglipModel.from_pretrained(weights)
    pooled = model.vision_model(torch.from_numpy(pictures[:1]).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
    ours = torch.from_numpy(TorchEncoder(SIGLIP, "cpu")(pictures[:1]).embeddings)
    assert torch.cosine_similarity(pooled, ours).item() > 0.9999
    expected = model.text_model(tokens.convert_to_tensors("pt")["input_ids"]).pooler_output.detach().numpy()
    for text, vector in zip(texts, expected, strict=True):
        assert text_encoder(SIGLIP)(text) @ vector / np.linalg.norm(vector) > 0.99


def test_free_text_finds_its_scene_and_says_when_nothing_fits(siglip_library):
    results = siglip_library.search("a woman in an orange space suit")
    assert (results[0].video.name, results[0].start, results.weak) == ("space.mp4", 0, False)
    assert siglip_library.search("a submarine under polar ice").weak
    assert siglip_library.search(Query((Step("beverage"),), labels=True))[0].start == 3


def test_the_end_of_a_long_text_counts(siglip_library):
    preamble = "I am looking for something that I saw once, though I cannot say when or where it was. " * 4
    best = [siglip_library.search(preamble + end)[0] for end in ("a woman in an orange space suit", "a cup of coffee")]
    assert [(hit.video.name, hit.start) for hit in best] == [("space.mp4", 0), ("home.mp4", 3)]


def test_placed_words_tell_left_from_right_and_without_zones_count_for_the_whole_frame(tmp_path):
    def find(*things):
        results = library.search(Query((Step(things=[Thing(x, 0.5, text) for x, text in things]),)))
        return [hit.start for hit in results], results.notes

    cat, cup, rocket = (photo(name, (160, 180)) for name in ("chelsea", "coffee", "rocket"))
    scenes = np.hstack([cat, cup]), np.hstack([rocket, rocket]), np.hstack([cup, cat])
    library = Library(tmp_path / "library")
    library.index(
        write_film(tmp_path / "a.mp4", (one for one in scenes for _ in range(20))), IndexOptions(device="cpu")
    )
    assert find((0.2, "cat"), (0.8, "cup")) == ([0, 4, 2], ())
    assert find((0.9, "cat"), (0.1, "cup"), (0.5, " ")) == ([4, 0, 2], ())
    assert find((0.2, ' "cat"\xa0')) == find((0.2, "cat"))
    assert (find((0.2, "-cat"))[0][-1], find((0.8, "-cat"))[0][-1]) == (0, 4)
    with writing(library.folder) as writer:
        writer.overwrite(np.arange(writer.rows), {ZONE_SCALE.name: np.zeros((writer.rows, 9), np.float32)})
        writer.catalogue.set("commits", 10**6)
    order, notes = find((0.2, "cat"), (0.8, "cup"))
    assert order == find((0.8, "cat"), (0.2, "cup"))[0] == [hit.start for hit in library.search("cat and cup")]
    assert notes == ("search by place reaches 0% of the library so far",)


def test_a_text_search_needs_no_network_and_loads_nothing_heavy(siglip_library):
    program = (
        "import sys; from shotfind.tui.cli import run; run(['search', 'a cat', '--library', sys.argv[1]]);"
        "print({'torch', 'transformers', 'huggingface_hub', 'numba', 'av', 'cv2', 'faiss', 'textual'} & {*sys.modules})"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, siglip_library.folder], text=True)
    assert printed.splitlines()[-1] == "set()"
    assert "mp4" in printed


def test_without_a_network_the_first_run_keeps_its_pixels_and_gives_one_line(films, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
        command = [sys.executable, "-m", "shotfind.tui", "index", films / "home.mp4"]
        run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith("shotfind: could not download the model")
    assert "Traceback" not in run.stderr
    assert [(file.state, file.key_frames) for file in Library().files()] == [("pending", 9)]


def test_a_batch_too_large_for_the_device_is_halved_and_one_picture_too_many_is_an_error(pictures):
    import torch

    encoder, room = TorchEncoder(RESNET, "cpu"), 1
    whole = encoder(pictures).embeddings

    def run_out(_, inputs):
        if len(inputs[0]) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")

    encoder._tower.register_forward_pre_hook(run_out)
    assert encoder(pictures)[0] == pytest.approx(whole, abs=1e-5)
    room = 0
    with pytest.raises(ShotfindError, match=r"out of memory.*--device cpu"):
        encoder(pictures)


def test_a_result_that_is_not_a_number_is_never_returned(pictures):
    encoder = TorchEncoder(RESNET, "cpu")
    encoder._tower.body.register_forward_hook(lambda _, inputs, features: features * float("inf"))
    with pytest.raises(FloatingPointError):
        encoder(pictures)


@pytest.mark.parametrize("kind", ["bfloat16", "float16"])
def test_the_towers_keep_their_results_in_the_16_bits_of_a_gpu(kind):
    """On small random networks, as CPUs are slow at 16 bits. The meta device fails on a tensor that was left behind."""
    import torch
    import transformers

    from shotfind.engine.models import towers

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    siglip = transformers.SiglipModel(transformers.SiglipConfig(text_config=sizes, vision_config=sizes))
    resnet = torch.nn.Sequential(torch.nn.Conv2d(3, 32, 32, 32), torch.nn.Identity(), torch.nn.Identity())
    picture = torch.from_numpy(photo("coffee", (224, 224))[None])
    for body in (towers._SiglipBody(siglip.vision_model), towers._ResnetBody(resnet, 224)):
        tower = towers.ImageTower(body, torch.nn.Linear(32, 5), 0.5, 0.5).eval()
        with torch.inference_mode():
            exact = tower(picture)
            with torch.autocast("cpu", getattr(torch, kind)):
                for rough, wanted in zip(tower(picture), exact, strict=True):
                    torch.testing.assert_close(rough, wanted, atol=0.02, rtol=0)
        assert body.to("meta")(torch.zeros(2, 3, 224, 224, device="meta")).shape == (2, 10, 32)


def one_layer(name):
    import onnx

    graph = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["" : 20]> g (float[2, 2] x) => (float[2, 2] y)'
        " <float[2, 2] w = {1, 2, 3, 4}> { y = MatMul(x, w) }"
    )
    graph.graph.node[0].name = name
    return graph


def test_quantising_fails_if_the_layers_have_been_renamed():
    with pytest.raises(ShotfindError, match="no layer named encoder"):
        quantize_encoder(one_layer("/blocks/fc2/MatMul"))


def small_encoder():
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    return transformers.SiglipVisionModel(transformers.SiglipVisionConfig(**sizes)).encoder.eval().requires_grad_(False)


def test_merging_tokens_that_are_the_same_changes_nothing():
    import torch

    from shotfind.engine.models.token_merging import MergingEncoder

    encoder, seen = small_encoder(), []
    patches = torch.randn(1, 6, 32).repeat_interleave(torch.tensor([1, 8, 1, 1, 4, 1]), dim=1)
    exact = encoder(patches).last_hidden_state
    encoder.layers[-1].mlp.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].shape[1]))
    torch.testing.assert_close(MergingEncoder(encoder.layers, (4, 2, 0))(patches), exact, atol=1e-4, rtol=0)
    assert seen == [10]


def test_balancing_evens_out_the_weights_and_keeps_the_results():
    import torch

    encoder, patches = small_encoder(), torch.randn(1, 8, 32)
    layer = encoder.layers[0]
    layer.mlp.fc1.weight[:, 0] *= 50
    layer.layer_norm2.bias += 0.1
    exact = encoder(patches).last_hidden_state
    balance(encoder)
    torch.testing.assert_close(encoder(patches).last_hidden_state, exact, atol=1e-4, rtol=0)
    torch.testing.assert_close(layer.mlp.fc1.weight.norm(dim=0), torch.ones(32))


def test_a_small_token_beside_a_huge_one_survives_quantising():
    import onnxruntime

    model = one_layer("/encoder/fc2/MatMul")
    quantize_encoder(model)
    tokens = np.float32([[0, -0.1], [900, 300]])
    (result,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": tokens})
    assert result == pytest.approx(tokens @ np.float32([[1, 2], [3, 4]]), rel=0.03)


def test_a_first_download_reports_its_size(tmp_path):
    program = (
        "from shotfind.engine.models.model import MODELS;"
        "MODELS['resnet18'].weights(lambda done, total: print(round(done / 1e6), round(total / 1e6)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"HF_HUB_CACHE": str(tmp_path)})
    assert printed.splitlines()[-1] == b"47 47"


def test_a_file_is_counted_once_though_xet_reports_it_on_two_bars(monkeypatch, tmp_path):
    import huggingface_hub

    def download(repo, name, revision, tqdm_class):
        received, written = tqdm_class(total=100), tqdm_class(total=100)
        for bar, count in ((received, 40), (written, 30), (received, 40), (written, 70)):
            bar.update(count)
        return tmp_path / name

    listing = SimpleNamespace(siblings=[SimpleNamespace(rfilename="weights")])
    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *_, **__: listing)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda _: SimpleNamespace(size=100))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    reports = set()
    hub.fetch("no/model", ["weights"], lambda *report: reports.add(report))
    assert reports == {(done, 200) for done in (40, 80, 100, 140, 180, 200)}


NEW_MODEL_RUN = """
import sys
from dataclasses import replace
from shotfind.engine import MODELS, Library, Query, Step
from shotfind.engine.models import devices
from shotfind.tui.cli import run

indexed, outside, picture = sys.argv[1:]
MODELS["small"] = replace(MODELS["resnet18"], name="small", picture_side=160)
assert run(["index", indexed, "--model", "small"]) == 0
assert Library().similar(outside)
print("found", Library().search(Query((Step(image=picture),)))[0].start)
devices._gpu_kind = lambda: "mps"  # as on a Mac, where the GPU is tried
assert run(["doctor"]) == 0
print("torch" in sys.modules)
"""


def test_a_new_model_is_one_entry_and_even_its_first_use_leaves_torch_out_of_the_process(films, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE
    from PIL import Image

    Image.fromarray(photo("coffee")).save(tmp_path / "coffee.png")
    RESNET.weights()
    no_graphs = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HF_HUB_CACHE": HF_HUB_CACHE}
    command = [sys.executable, "-c", NEW_MODEL_RUN, films / "home.mp4", films / "space.mp4", tmp_path / "coffee.png"]
    printed = subprocess.check_output(command, env=no_graphs, text=True).splitlines()
    assert "found 3.0" in printed
    assert printed[-1] == "False"
