from typing import Final

# The major and minor version of the PyTorch that tare was built with, such as "2.14", or "".
TORCH_VERSION: Final[str]
