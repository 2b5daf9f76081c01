"""Text rules, configuration, file metadata and errors. Imports nothing else of kerakd."""
