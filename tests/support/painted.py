"""What a page sent to the map component in an `AppTest`, decoded as the browser decodes it."""

import base64
import json

import numpy as np


def messages(app, name=None):
    """Those of the last run, in order: to every set of maps, or to the one with this name."""
    sent = [json.loads(element.proto.json) for element in app.get("bidi_component")]
    return [message for message in sent if name in (None, message["name"])]


def pictures(app, name=None):
    """The exact pictures, without the previews that came before them."""
    return [picture for message in messages(app, name) for picture in message.get("exact", ())]


def cells(app, name=None):
    """Every map of the exact pictures, row by row."""
    return [cell for picture in pictures(app, name) for cell in picture["cells"]]


def drawings(app):
    """Every exact picture and every Plotly chart."""
    return pictures(app) + [chart.proto.spec for chart in app.get("plotly_chart")]


def unpack(text, kind):
    return np.frombuffer(base64.b64decode(text), kind)


def pixel_points(cell):
    """The point that each pixel shows, row by row from the top left corner."""
    (left, right), (bottom, top), side = *cell["ranges"], cell["resolution"]
    xs, ys = np.linspace(left, right, side), np.linspace(top, bottom, side)
    return np.array([(x, y) for y in ys for x in xs])


def readouts(cell):
    """What hovering tells at each of `pixel_points`, by label."""
    return {one["label"]: unpack(one["values"], "<f4") for one in cell["readouts"]}


def levels(cell):
    """For each image, its level from 0 to 255 at each of `pixel_points`."""
    return [unpack(one["levels"], "u1") for one in cell["layers"] if one["kind"] == "image"]


def points(cell, layer):
    """A layer's dots or vertices, in the units of the axes."""
    (left, right), (bottom, top) = cell["ranges"]
    across, down = unpack(layer["places"], "<f4").reshape(-1, 2).T
    return np.column_stack([left + across * (right - left), top - down * (top - bottom)])


def send_gestures(app, *gestures, name=None):
    """Report gestures and rerun. They get the view's token and next ids, unless they have some."""
    mount = next(one for one in app.get("bidi_component") if _mounts(one, name))
    last = messages(app, json.loads(mount.proto.json)["name"])[-1]
    numbered = [
        {"id": last["taken"] + number, "token": last["token"]} | gesture
        for number, gesture in enumerate(gestures, 1)
    ]
    app.session_state[mount.key] = {"gestures": numbered}
    return app.run()


def _mounts(element, name):
    message = json.loads(element.proto.json)
    return message.get("mount") and name in (None, message["name"])
