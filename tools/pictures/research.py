"""The pictures in the guides for researchers."""

from tools.pictures.camera import Picture

PICTURES: dict[str, Picture] = {"explore": lambda camera: camera.visit("/")}
