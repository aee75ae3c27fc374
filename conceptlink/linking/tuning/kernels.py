"""The two operations that decide the speed of training: matrix products and dropout."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


def best_device() -> torch.device:
    """CUDA, else MPS, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x · weightᵀ + bias."""
    if x.is_cpu and x.dtype == torch.float32 and torch.backends.mkldnn.is_available():
        # torch sends float32 to MKL, which leaves AVX-512 unused on AMD processors. oneDNN does not.
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return F.linear(x, weight, bias)


class _Affine(torch.autograd.Function):
    """Multiplies by `working`, the layer's weights in the working precision, and hands the layer their gradient."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, bias: Tensor, working: Tensor, layer: "Dense") -> Tensor:
        ctx.save_for_backward(x, working)
        ctx.layer = layer
        return _product(x, working, bias.to(x.dtype))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        x, working = ctx.saved_tensors
        ctx.layer.accumulate(_product(gradient.T, x.T))
        return _product(gradient, working.T), gradient.sum(0, dtype=torch.float32), None, None


class Dense(nn.Module):
    """Copies of linear layers, side by side. The weights stay float32; products are taken in `dtype`."""

    def __init__(self, dtype: torch.dtype, *layers: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.cat([layer.weight.detach() for layer in layers]))
        self.bias = nn.Parameter(torch.cat([layer.bias.detach() for layer in layers]))
        self.dtype = dtype
        # Both are kept between steps: asking the system for them anew takes as long as the products.
        self.working: Tensor | None = None
        self.gradient: Tensor | None = None
        self.stale = False

    def forward(self, x: Tensor) -> Tensor:
        if self.working is None:
            self.working = self.weight.detach().to(self.dtype)  # in float32, the weights themselves
        elif self.stale:
            self.working.copy_(self.weight.detach())
        self.stale = torch.is_grad_enabled() and self.weight.requires_grad  # an optimiser step may follow
        return _Affine.apply(x.to(self.dtype), self.bias, self.working, self)

    def accumulate(self, gradient: Tensor) -> None:
        """Add to the weights' gradient."""
        if self.weight.grad is not None:
            self.weight.grad.add_(gradient)
        else:
            self.gradient = gradient.float() if self.gradient is None else self.gradient.copy_(gradient)
            self.weight.grad = self.gradient


def dropout(x: Tensor, rate: float, random: np.random.Generator) -> Tensor:
    """Dropout. On a CPU its masks are cut from raw random bits, many times faster than torch draws them."""
    if not rate or not x.is_cpu:
        return F.dropout(x, rate)
    bits = random.bit_generator.random_raw((x.numel() + 3) // 4).view(np.uint16)[: x.numel()]
    kept = torch.from_numpy((bits >= round(rate * 2**16)).view(np.uint8)).view(x.shape)
    return x * kept.to(x.dtype) * (1 / (1 - rate))
