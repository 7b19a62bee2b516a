"""Ordinary statements of every kind, timed beside CuPy, PyTorch and torch.compile."""
