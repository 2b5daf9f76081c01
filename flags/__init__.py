"""The flag presets, which the wheel ships as `kerakd.presets`."""
