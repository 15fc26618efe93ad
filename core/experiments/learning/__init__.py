"""The first lesson: examples, a line, its loss, and the descent that finds the best line."""
