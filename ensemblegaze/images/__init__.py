"""What the stimuli show: their colours, and the objects in them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    ["detect"],
    {
        "boxes": ["with_boxes"],
        "colour": ["colour_classes"],
        "objects": ["class_counts", "object_properties", "objects_json", "type_counts"],
        "properties": ["histograms", "image_properties", "object_types"],
    },
)
