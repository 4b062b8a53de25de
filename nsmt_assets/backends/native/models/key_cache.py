"""The keys and values that a Transformer's decoder has made, as a search reorders its beams."""

import torch
from torch import Tensor
from torch.nn import functional as F


class History:
    """Each is stored once and never moved. A hypothesis knows its own by their row numbers."""

    def __init__(self) -> None:
        self.used, self._rows = 0, torch.empty(0)

    def add(self, new: Tensor) -> None:
        """(hypotheses, 2, heads, head width), which become the next rows."""
        end = self.used + len(new)
        if end > len(self._rows):
            earlier, self._rows = self._rows, new.new_empty(2 * end, *new.shape[1:])
            if self.used:
                self._rows[: self.used] = earlier[: self.used]
        self._rows[self.used : end], self.used = new, end

    def attend(self, queries: Tensor, own: Tensor) -> Tensor:
        """(hypotheses, heads, head width) over the (hypotheses, steps) rows that each owns."""
        _, heads, width = queries.shape
        keys = self._rows.flatten(0, 1).index_select(0, 2 * own.T.flatten())
        scores = keys.view(-1, *queries.shape).mul_(queries).sum(3).mul_(width**-0.5)
        weights = scores.softmax(dim=0).flatten(1).T.to(keys.dtype).contiguous()
        values = (2 * own[:, None] + 1) * heads + torch.arange(heads, device=own.device)[:, None]
        return F.embedding_bag(
            values.flatten(0, 1), self._rows.view(-1, width), mode="sum", per_sample_weights=weights
        )
