"""The pictures in the guides for analysts."""

from tools.pictures.camera import Picture

PICTURES: dict[str, Picture] = {"score": lambda camera: camera.visit("/score")}
