"""The two operations that decide the speed of training: matrix products and dropout."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


def best_device() -> torch.device:
    """CUDA, else MPS, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """A CPU's tensor on the device. A plain copy to a CUDA card would wait for all the work that is queued there."""
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # torch has no public way to ask a CPU. If its private one goes, float32 is slower but right.
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()


@cache
def _prefers_onednn() -> bool:
    """torch sends float32 to MKL, which leaves AVX-512 unused on AMD processors. Without AVX-512, MKL is quicker."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    one = torch.ones(1, 1)
    try:
        return bool(_onednn_product(one, one, None) == 1)
    except (AttributeError, RuntimeError, TypeError):  # the operator is private, so a release may change or drop it
        return False


def _onednn_product(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x · weightᵀ + bias."""
    if x.is_cpu and x.dtype == torch.float32 and _prefers_onednn():
        return _onednn_product(x, weight, bias)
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
        ctx.layer.accumulate(gradient, x)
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

    def accumulate(self, of_output: Tensor, x: Tensor) -> None:
        """Add to the weights' gradient, from the gradient of the output for the input `x`."""
        if self.gradient is None:
            self.gradient = torch.empty_like(self.weight)
        first, self.weight.grad = self.weight.grad is None, self.gradient
        if self.dtype == torch.float32 and not _prefers_onednn():
            self.gradient.addmm_(of_output.T, x, beta=0 if first else 1)
        elif first:
            self.gradient.copy_(_product(of_output.T, x.T))
        else:
            self.gradient.add_(_product(of_output.T, x.T))


def dropout(x: Tensor, rate: float, random: np.random.Generator, real: Sequence[tuple[int, ...]] = ()) -> Tensor:
    """Dropout whose masks are drawn on the CPU, so that a seed gives the same run on every device.

    If `x` is padded, `real` has the unpadded shape of each of its items. No draw is spent on padding.
    """
    if not rate:
        return x
    kept = np.zeros(x.shape, np.uint8) if real else _kept(x.shape, rate, random)
    for item, shape in enumerate(real):
        kept[item][tuple(map(slice, shape))] = _kept(shape, rate, random)
    return x * sent(torch.from_numpy(kept), x.device).to(x.dtype) * (1 / (1 - rate))


def _kept(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> np.ndarray:
    """A mask cut from raw random bits, 16 for each entry: many times faster than torch draws one."""
    size = math.prod(shape)
    bits = random.bit_generator.random_raw((size + 3) // 4).view(np.uint16)[:size]
    return (bits >= round(rate * 2**16)).view(np.uint8).reshape(shape)


class HeadDropout(nn.Dropout):
    """torch's own dropout, for a head's few numbers. Its masks too are drawn on the CPU."""

    def forward(self, x: Tensor) -> Tensor:
        return x * sent(super().forward(torch.ones(x.shape)), x.device)
