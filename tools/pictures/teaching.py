"""The pictures in the guides for teachers."""

from tools.pictures.camera import Picture

PICTURES: dict[str, Picture] = {}
