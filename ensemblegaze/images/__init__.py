"""What the stimuli show: their colours, and the objects in them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    ["detect"],
    {
        "boxes": ["read_boxes"],
        "objects": ["object_properties", "object_types", "objects_json"],
        "properties": ["histograms", "image_properties"],
    },
)
