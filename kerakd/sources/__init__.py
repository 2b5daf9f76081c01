"""What a student learns from: teachers, words, typos, derivations and the output space."""
