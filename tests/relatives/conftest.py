from tests.inference.photos import tiny_encoder  # noqa: F401
