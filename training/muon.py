"""Muon, which steps along the orthogonalised momentum, for the inner layers; AdamW for the rest."""

from collections import defaultdict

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
        updates = defaultdict[torch.Size, list[tuple[Tensor, Tensor]]](list)
        for weight, momentum in zip(self._inner, self.momenta):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            updates[weight.shape].append((weight, weight.grad.lerp(momentum, MOMENTUM)))
        for shape, pairs in updates.items():  # layers of one shape are worked on together
            steps = _orthogonal(torch.stack([update for _, update in pairs]).flatten(2))
            for (layer, _), step in zip(pairs, steps.reshape(-1, *shape)):
                layer.mul_(1 - MUON_RATE * share * DECAY).sub_(step, alpha=MUON_RATE * share)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Bring all singular values near one, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(4):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
