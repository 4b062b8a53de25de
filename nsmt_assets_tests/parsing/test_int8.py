import pytest
import torch

from nsmt_assets.parsing import int8


@pytest.fixture
def parts():
    torch.manual_seed(1)
    rows = torch.randn(2, 9, 96) * torch.logspace(-3, 3, 9)[:, None]
    rows[0, 0] = 0
    return rows, torch.randn(40, 96), torch.randn(40)


def test_each_row_is_near_the_float_product_whatever_its_size(parts):
    rows, weight, bias = parts
    wanted = rows @ weight.T
    error = int8.Int8Linear(weight, bias)(rows) - bias - wanted
    assert (error.norm(dim=-1) <= 0.03 * wanted.norm(dim=-1)).all()


def test_neither_the_batch_nor_the_kernel_changes_a_bit(parts, monkeypatch):
    rows, weight, bias = parts
    layer = int8.Int8Linear(weight, bias)
    assert torch.equal(layer(rows[1, 4:5]), layer(rows)[1, 4:5])
    monkeypatch.setattr(int8, "_has_kernel", lambda: False)
    assert torch.equal(int8.Int8Linear(weight, bias)(rows), layer(rows))
