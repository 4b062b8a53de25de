import pytest
import torch

from nsmt_assets.backends.native.training.muon import Muon, orthogonalised


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_singular_values_end_near_one_and_the_directions_stay(shape):
    matrices = torch.randn(3, *shape, generator=torch.Generator().manual_seed(1))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    inner = left.mT @ orthogonalised(matrices) @ right.mT
    values = inner.diagonal(dim1=1, dim2=2)
    assert ((values > 0.65) & (values < 1.25)).all()
    torch.testing.assert_close(inner, values.diag_embed(), atol=1e-3, rtol=0)


def test_its_steps_are_those_of_torch_s_muon():
    torch.manual_seed(1)
    start, gradients = torch.randn(16, 48), torch.randn(4, 16, 48)
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    mine = Muon([ours], weight_decay=0.1)
    mine.param_groups[0]["lr"] = 0.1
    peer = torch.optim.Muon([theirs], 0.1, 0.1, 0.85, ns_steps=3, adjust_lr_fn="match_rms_adamw")
    for gradient in gradients:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        mine.step()
        peer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
