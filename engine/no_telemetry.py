"""Switches off what dependencies would report to their makers. The package imports this before anything else.

onnxruntime stores a device id as it is imported, and sends events to Microsoft. During a download, hf_xet reports on
the transfer, and huggingface_hub on the installed software. Child processes inherit the variables.
"""

import os
import sys

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="0")

# A caller may have imported these already, and they read the environment only once.
if onnxruntime := sys.modules.get("onnxruntime"):
    onnxruntime.disable_telemetry_events()  # too late for its start-up event, but not for any about our models
if hub_settings := sys.modules.get("huggingface_hub.constants"):
    vars(hub_settings)["HF_HUB_DISABLE_TELEMETRY"] = True
