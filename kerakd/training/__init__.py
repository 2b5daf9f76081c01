"""The training loop, run folders, TensorBoard, and the two jobs built on them."""
