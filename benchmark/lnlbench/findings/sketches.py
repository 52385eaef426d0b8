from lnlbench.data.relatives.sketches import batches

__all__ = ["batches"]
