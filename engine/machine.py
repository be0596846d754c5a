"""What this machine has for indexing. Asking downloads and creates nothing."""

from dataclasses import dataclass

from shotfind.engine.models import hub
from shotfind.engine.models.devices import allowed_cores, choose_devices
from shotfind.engine.models.model import MODELS


@dataclass(frozen=True)
class Machine:
    device: str  # the one that `auto` chooses
    device_warning: str  # why a GPU that is there is not used, or empty
    cores: int
    pyav: str
    ffmpeg: str
    nvdec: bool  # there is a CUDA device, and this FFmpeg can decode on one
    downloaded: dict[str, bool]  # by model name


def describe_machine() -> Machine:
    import av
    from av.codec.hwaccel import hwdevices_available

    (device,), warning = choose_devices("auto")
    return Machine(
        device=device,
        device_warning=warning,
        cores=allowed_cores(),
        pyav=av.__version__,
        ffmpeg=av.ffmpeg_version_info,
        nvdec=device.startswith("cuda") and "cuda" in hwdevices_available(),
        downloaded={name: bool(hub.cached(model.repo, model.files)) for name, model in MODELS.items()},
    )
