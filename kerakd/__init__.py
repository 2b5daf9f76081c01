"""One small TFLite file that gives any word a vector and splits it into morphs."""
