"""Muon, which steps along the orthogonalised momentum, for the inner layers; AdamW for the rest."""

from __future__ import annotations

import torch
from torch import Tensor, nn

MUON_RATE, ADAM_RATE, DECAY, MOMENTUM = 0.012, 0.003, 0.03, 0.9


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        named = dict(network.named_parameters())
        inner = [name for name, p in named.items() if p.dim() == 4 and "_out" not in name][1:]
        self._inner = [named.pop(name) for name in inner]
        self.momenta = [torch.zeros_like(p) for p in self._inner]
        self.adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Take a step at this share of the full rate."""
        self.adam.param_groups[0]["lr"] = ADAM_RATE * share
        self.adam.step()
        for weight, momentum in zip(self._inner, self.momenta):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            update = _orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            weight.mul_(1 - MUON_RATE * share * DECAY)
            weight.sub_(update.view(weight.shape), alpha=MUON_RATE * share)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Bring all singular values near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    x: Tensor = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
