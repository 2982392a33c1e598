"""The networks without TensorFlow, as compiled loops."""
