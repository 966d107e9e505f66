"""Point prediction uncertainty: how far to trust one prediction of a classifier.

Names load on first use, so that importing the package does not wait for torch.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
