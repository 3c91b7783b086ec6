"""What the networks are built of."""

from torch import Tensor, nn

Pair = tuple[int, int]


def conv(
    inputs: int,
    outputs: int,
    kernel: Pair = (3, 3),
    stride: int = 1,
    dilation: int = 1,
    padding: Pair | None = None,
) -> nn.Sequential:
    """Return a convolution, normalised and rectified, that keeps the size but for its stride."""
    height, width = ((dilation * (side - 1) + 2 - stride) // 2 for side in kernel)
    return nn.Sequential(
        nn.Conv2d(
            inputs, outputs, kernel, stride, padding or (height, width), dilation, bias=False
        ),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int, kernel: Pair = (3, 3), dilation: int = 1) -> None:
        super().__init__()
        self.wide = conv(channels, channels, kernel, dilation=dilation)
        self.back = nn.Conv2d(channels, channels, 1)
        nn.init.normal_(self.back.weight, std=0.3 / channels**0.5)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = x + self.back(self.wide(x))
        return result
